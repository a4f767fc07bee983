package io.lanceidx.spark.upkeep;

import io.lanceidx.core.change.CompactionGuard;
import io.lanceidx.core.change.ReplaceFragments;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.retention.DeletedValues;
import io.lanceidx.core.storage.FragmentMerge;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.WriteOptions;
import io.lanceidx.spark.task.Jobs;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Merges small fragments and rewrites those with many deleted rows, a task each, and then refreshes
 * the indexes.
 */
public final class Compact {
  private Compact() {}

  public static Dataset<Row> run(Upkeep upkeep) {
    return run(
        upkeep,
        snapshot -> FragmentMerge::hasManyDeleted,
        () -> skippedOf(RefreshIndexes.run(upkeep)));
  }

  /**
   * It rewrites every fragment and index segment that may hold a deleted value, and names what else
   * still may.
   */
  public static Dataset<Row> purging(Upkeep upkeep) {
    return run(
        upkeep,
        snapshot -> new DeletedValues(upkeep.engine(), snapshot).inFragments(),
        () -> {
          List<String> skipped = skippedOf(RefreshIndexes.purging(upkeep));
          DeletedValues left = new DeletedValues(upkeep.engine(), upkeep.latest());
          left.moveOnFromCondition();
          return Stream.concat(skipped.stream(), left.holders().stream()).toList();
        });
  }

  private static List<String> skippedOf(Dataset<Row> refresh) {
    return refresh.collectAsList().stream()
        .filter(index -> "skipped".equals(index.getAs("action")))
        .map(
            index ->
                "index %s lacks rows: %s".formatted(index.getAs("name"), index.getAs("reason")))
        .toList();
  }

  /** {@code afterwards} deals with the indexes, and gives notes for the report. */
  private static Dataset<Row> run(
      Upkeep upkeep,
      Function<Snapshot, Predicate<Fragment>> dirty,
      Supplier<List<String>> afterwards) {
    Snapshot snapshot = upkeep.latestToChange();
    TableVersion table = snapshot.table();
    CompactionGuard.requirePossible(upkeep.engine(), snapshot);
    List<FragmentMerge> merges =
        FragmentMerge.plan(
            snapshot, WriteOptions.of(upkeep.options()).mostRowsPerFile(), dirty.apply(snapshot));
    List<Rewrites.Result> results =
        Jobs.run(
            upkeep.spark(),
            "Compact " + table,
            merges,
            merge -> rewrite(Engine.ofJvm(), table, merge));
    List<Rewrites.Merged> written =
        results.stream().flatMap(result -> result.merged().stream()).toList();
    List<Rewrites.Merged> landed =
        written.isEmpty() ? written : ReplaceFragments.commit(upkeep.engine(), table, written);
    Set<String> notes = new LinkedHashSet<>();
    results.forEach(result -> notes.addAll(result.leftAlone()));
    if (landed.size() < written.size()) {
      notes.add("other writers changed some fragments meanwhile, and those were left as they are");
    }
    notes.addAll(afterwards.get());
    return new Report(
            "fragments_removed INT, fragments_added INT, rows_rewritten BIGINT, detail STRING")
        .add(
            landed.stream().mapToInt(merged -> merged.merge().sources().size()).sum(),
            landed.stream().mapToInt(merged -> merged.result().size()).sum(),
            landed.stream().mapToLong(merged -> merged.merge().liveRows()).sum(),
            notes.isEmpty() ? null : String.join("; ", notes))
        .in(upkeep.spark());
  }

  private static Rewrites.Result rewrite(Engine engine, TableVersion table, FragmentMerge merge) {
    return engine
        .storage()
        .rewrites()
        .merge(
            CompactionGuard.checked(engine, table),
            merge,
            TaskContext.get()::killTaskIfInterrupted);
  }
}
