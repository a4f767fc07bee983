package io.lanceidx.spark.upkeep;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.rows.OpenSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.verify.ListingCheck;
import io.lanceidx.core.verify.ValueCheck;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;

/** One task's check of an index segment, on some of the fragments that it covers. */
record SegmentCheck(TableVersion table, IndexBinding binding, List<Fragment> fragments)
    implements Serializable {

  /** By segment. Those that queries can't use are left out. */
  static Map<UUID, Findings> run(
      SparkSession spark,
      Snapshot snapshot,
      List<IndexSegment> segments,
      Function<SegmentCheck, Findings> check) {
    List<SegmentCheck> tasks = new ArrayList<>();
    for (IndexSegment segment : segments) {
      segment
          .binding()
          .toOptional()
          .ifPresent(
              binding ->
                  Fragment.inGroupsOf(
                          MemoryBudget.FEWEST_ROWS_TOGETHER, snapshot.fragmentsOf(segment))
                      .forEach(
                          group -> tasks.add(new SegmentCheck(snapshot.table(), binding, group))));
    }
    List<Findings> results =
        Jobs.run(spark, "Check the indexes of " + snapshot.table(), tasks, check);
    Map<UUID, Findings> bySegment = new HashMap<>();
    for (int i = 0; i < tasks.size(); i++) {
      bySegment.merge(tasks.get(i).binding().uuid(), results.get(i), Findings::plus);
    }
    return bySegment;
  }

  /** Compares every live row's postings with its stored value. */
  Findings againstColumn() {
    return reading(
        segment ->
            ValueCheck.wrongRows(segment).values().stream().mapToLong(Integer::longValue).sum());
  }

  /** The check that queries make, which reads no column. A stale fragment is wrong as a whole. */
  Findings againstItself() {
    return reading(
        segment ->
            ListingCheck.staleFragments(segment).stream().mapToLong(Fragment::liveRows).sum());
  }

  /** With a cache of its own, so that it sees the files as they are now and evicts nothing. */
  private Findings reading(ToLongFunction<OpenSegment> countWrongRows) {
    Runnable checkCancelled = TaskContext.get()::killTaskIfInterrupted;
    try (ReadContext context =
        new ReadContext(table, new IndexCache(2 * MemoryBudget.CHUNK_BYTES), checkCancelled)) {
      try {
        long rows = fragments.stream().mapToLong(Fragment::liveRows).sum();
        return new Findings(
            rows,
            countWrongRows.applyAsLong(new OpenSegment(binding, fragments, context)),
            null,
            null);
      } catch (UnusableFileException problem) {
        context.data().requireVersionExists();
        return Findings.of(problem, binding.name(), table);
      }
    }
  }
}
