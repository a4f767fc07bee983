package io.lanceidx.spark.upkeep;

import io.lanceidx.core.lance.write.IndexChanges;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Brings every index up to the latest version. Lance's own way, to merge new rows into the old
 * postings, is what makes indexes stale, so the types that queries use are built anew.
 */
public final class RefreshIndexes {
  private RefreshIndexes() {}

  public static Dataset<Row> run(SparkSession spark, Snapshot snapshot) {
    TableLocation table = snapshot.table().location();
    List<TableIndex> indexes = TableIndex.of(snapshot);
    Map<String, Findings> findings =
        SegmentCheck.run(
            spark,
            "Verify the indexes of " + snapshot.table(),
            indexes.stream().filter(index -> index.uncoveredRows() == 0).toList(),
            SegmentCheck::againstColumn);
    Report report = Report.ofIndexes("action STRING, reason STRING");
    List<IndexBuild> builds = new ArrayList<>();
    List<String> toExtend = new ArrayList<>();
    for (TableIndex index : indexes) {
      Optional<IndexBuild> build = rebuildOf(index);
      String reason =
          index.uncoveredRows() == 0 ? null : index.uncoveredRows() + " rows were not covered";
      if (reason == null && build.isPresent()) {
        reason = flaw(index, findings.getOrDefault(index.name(), Findings.NONE));
      }
      String action;
      if (reason == null) {
        action = "unchanged";
      } else if (!index.isKnownToLance()) {
        action = "skipped";
        reason = "a newer Lance wrote it; refresh it with that tool";
      } else if (build.isPresent()) {
        action = "rebuilt";
        builds.add(build.get());
      } else if (IndexChanges.extendingIsUnsafe(snapshot)) {
        action = "skipped";
        reason = "extending it could leave it stale; rebuild it with the tool that made it";
      } else {
        action = "extended";
        toExtend.add(index.name());
      }
      report.add(index.name(), index.columnName(), index.type(), action, reason);
    }
    IndexBuild.run(spark, table, builds);
    Jobs.run(
        spark,
        "Extend the indexes of " + table,
        toExtend,
        name -> {
          IndexChanges.extend(table, name, TaskContext.get()::killTaskIfInterrupted);
          return name;
        });
    return report.in(spark);
  }

  private static Optional<IndexBuild> rebuildOf(TableIndex index) {
    return index
        .kind()
        .flatMap(kind -> index.column().map(column -> new IndexBuild(index.name(), column, kind)))
        .filter(
            build ->
                IndexChanges.kindsFor(index.snapshot().table(), build.column())
                    .refusal()
                    .isEmpty());
  }

  private static @Nullable String flaw(TableIndex index, Findings found) {
    if (found.damage() != null) {
      return "it was damaged: " + found.damage();
    }
    if (found.wrongRows() > 0) {
      return "it was stale in " + found.wrongRows() + " rows";
    }
    return index.refusal().map(refusal -> "it could not be checked: " + refusal).orElse(null);
  }
}
