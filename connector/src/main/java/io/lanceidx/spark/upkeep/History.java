package io.lanceidx.spark.upkeep;

import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.table.HistoryEntry;
import io.lanceidx.core.table.TableLocation;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One row a version, oldest first. */
public final class History {
  private History() {}

  public static Dataset<Row> run(SparkSession spark, TableLocation table) {
    Report report = new Report("version BIGINT, `timestamp` TIMESTAMP_LTZ, `rows` BIGINT");
    for (HistoryEntry commit : SnapshotLoader.history(table)) {
      report.add(commit.version(), commit.committedAt(), commit.rows());
    }
    return report.in(spark);
  }
}
