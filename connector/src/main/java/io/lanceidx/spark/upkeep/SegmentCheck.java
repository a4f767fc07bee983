package io.lanceidx.spark.upkeep;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.segment.OpenSegment;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.verify.ListingCheck;
import io.lanceidx.core.verify.SegmentReceipt;
import io.lanceidx.core.verify.ValueCheck;
import io.lanceidx.core.verify.Verdict;
import io.lanceidx.core.verify.ZoneCheck;
import io.lanceidx.spark.task.Jobs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One task's check of an index segment, on some of the fragments that it covers.
 *
 * @param binding null for a zone map
 */
record SegmentCheck(
    TableVersion table,
    String name,
    UUID segment,
    Column column,
    @Nullable IndexBinding binding,
    List<Fragment> fragments)
    implements Serializable {

  /** The check that queries make, which reads no column. A stale fragment is wrong as a whole. */
  static Map<UUID, Findings> againstThemselves(
      Upkeep upkeep, Snapshot snapshot, List<IndexSegment> segments) {
    return run(upkeep, snapshot, segments, snapshot::fragmentsOf, SegmentCheck::againstItself);
  }

  /**
   * Compares every live row with its stored value, and notes the verdicts in the segments'
   * receipts.
   */
  static Map<UUID, Findings> againstColumns(
      Upkeep upkeep, Snapshot snapshot, List<IndexSegment> segments) {
    return noted(
        upkeep.engine(),
        snapshot,
        run(upkeep, snapshot, segments, snapshot::fragmentsOf, SegmentCheck::againstColumn));
  }

  /** The same, in just the fragments that the receipts don't vouch for. */
  static Map<UUID, Findings> whereUnproven(
      Upkeep upkeep, Snapshot snapshot, List<IndexSegment> segments) {
    Function<IndexSegment, List<Fragment>> unproven =
        segment ->
            SegmentReceipt.of(upkeep.engine(), snapshot, segment)
                .map(receipt -> receipt.lacking(snapshot.fragmentsOf(segment)))
                .orElseGet(() -> snapshot.fragmentsOf(segment));
    return noted(
        upkeep.engine(),
        snapshot,
        run(upkeep, snapshot, segments, unproven, SegmentCheck::againstColumn));
  }

  /** Someone who may only read the table still gets the findings. */
  private static Map<UUID, Findings> noted(
      Engine engine, Snapshot snapshot, Map<UUID, Findings> findings) {
    for (IndexSegment segment : snapshot.segments()) {
      Map<Fragment, Verdict> verdicts =
          findings.getOrDefault(segment.uuid(), Findings.NONE).verdicts();
      try {
        if (!verdicts.isEmpty()) {
          SegmentReceipt.of(engine, snapshot, segment).ifPresent(receipt -> receipt.note(verdicts));
        }
      } catch (FailedReadException refused) {
        LoggerFactory.getLogger(SegmentCheck.class)
            .warn(
                "Index '{}' of {} gets no receipt, so queries will compare it again: {}",
                segment.name(),
                snapshot.table(),
                refused.reply());
      }
    }
    return findings;
  }

  /** By segment. Those that queries can't use are left out. */
  private static Map<UUID, Findings> run(
      Upkeep upkeep,
      Snapshot snapshot,
      List<IndexSegment> segments,
      Function<IndexSegment, List<Fragment>> fragmentsOf,
      org.apache.spark.api.java.function.Function<SegmentCheck, Findings> check) {
    List<SegmentCheck> tasks = new ArrayList<>();
    for (IndexSegment segment : segments.stream().filter(IndexSegment::isRead).toList()) {
      for (List<Fragment> group :
          Fragment.inGroupsOf(MemoryBudget.FEWEST_ROWS_TOGETHER, fragmentsOf.apply(segment))) {
        tasks.add(
            new SegmentCheck(
                snapshot.table(),
                segment.name(),
                segment.uuid(),
                segment.column().orElseThrow(),
                segment.binding().toOptional().orElse(null),
                group));
      }
    }
    List<Findings> results =
        Jobs.run(upkeep.spark(), "Check the indexes of " + snapshot.table(), tasks, check);
    Map<UUID, Findings> bySegment = new HashMap<>();
    for (int i = 0; i < tasks.size(); i++) {
      bySegment.merge(tasks.get(i).segment(), results.get(i), Findings::plus);
    }
    return bySegment;
  }

  private Findings againstColumn() {
    return reading(
        context ->
            Findings.of(
                binding == null
                    ? ZoneCheck.verdicts(segment, column, fragments, context)
                    : ValueCheck.verdicts(new OpenSegment(binding, fragments, context))));
  }

  private Findings againstItself() {
    return reading(
        context ->
            new Findings(
                liveRowsIn(fragments),
                liveRowsIn(
                    ListingCheck.staleFragments(
                        new OpenSegment(requireNonNull(binding), fragments, context))),
                null,
                null,
                Map.of()));
  }

  private static long liveRowsIn(Collection<Fragment> fragments) {
    return fragments.stream().mapToLong(Fragment::liveRows).sum();
  }

  /** With a cache of its own, so that it sees the files as they are now and evicts nothing. */
  private Findings reading(Function<ReadContext, Findings> check) {
    Runnable checkCancelled = TaskContext.get()::killTaskIfInterrupted;
    try (ReadContext context =
        new ReadContext(
            Engine.ofJvm().with(new ReadCache(2 * MemoryBudget.CHUNK_BYTES)),
            table,
            checkCancelled)) {
      try {
        return check.apply(context);
      } catch (UnusableFileException problem) {
        context.data().requireVersionExists();
        return Findings.of(problem, name, table);
      }
    }
  }
}
