package io.lanceidx.spark.upkeep;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.rows.OpenSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.verify.ListingCheck;
import io.lanceidx.core.verify.ValueCheck;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;

/** One task's check of an index segment, on some of the fragments that it covers. */
record SegmentCheck(TableVersion table, IndexBinding binding, List<Fragment> fragments)
    implements Serializable {

  /** By index name. Segments that queries can't use are left out. */
  static Map<String, Findings> run(
      SparkSession spark,
      String description,
      List<TableIndex> indexes,
      Function<SegmentCheck, Findings> check) {
    List<SegmentCheck> tasks = new ArrayList<>();
    indexes.forEach(index -> index.segments().forEach(segment -> cut(index, segment, tasks)));
    List<Findings> results = Jobs.run(spark, description, tasks, check);
    Map<String, Findings> byName = new HashMap<>();
    for (int i = 0; i < tasks.size(); i++) {
      byName.merge(tasks.get(i).binding().name(), results.get(i), Findings::plus);
    }
    return byName;
  }

  private static void cut(TableIndex index, IndexSegment segment, List<SegmentCheck> tasks) {
    IndexBinding binding = segment.binding().toOptional().orElse(null);
    if (binding == null) {
      return;
    }
    List<Fragment> covered = index.snapshot().fragments().stream().filter(segment::covers).toList();
    Fragment.inGroupsOf(MemoryBudget.FEWEST_ROWS_TOGETHER, covered)
        .forEach(group -> tasks.add(new SegmentCheck(index.snapshot().table(), binding, group)));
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
