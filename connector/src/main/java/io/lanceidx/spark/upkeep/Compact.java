package io.lanceidx.spark.upkeep;

import io.lanceidx.core.change.CompactionGuard;
import io.lanceidx.core.change.ReplaceFragments;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.FragmentMerge;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.WriteOptions;
import io.lanceidx.spark.task.Jobs;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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
    Snapshot snapshot = upkeep.latestToChange();
    TableVersion table = snapshot.table();
    CompactionGuard.requirePossible(upkeep.engine(), snapshot);
    List<FragmentMerge> merges =
        FragmentMerge.plan(snapshot, WriteOptions.of(upkeep.options()).mostRowsPerFile());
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
    for (Row index : RefreshIndexes.run(upkeep).collectAsList()) {
      if ("skipped".equals(index.getAs("action"))) {
        notes.add("index %s lacks rows: %s".formatted(index.getAs("name"), index.getAs("reason")));
      }
    }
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
