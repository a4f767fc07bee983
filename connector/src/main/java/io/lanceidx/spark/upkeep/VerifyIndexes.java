package io.lanceidx.spark.upkeep;

import io.lanceidx.core.table.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One row an index, from a full check of its postings against the stored column. */
public final class VerifyIndexes {
  private VerifyIndexes() {}

  public static Dataset<Row> run(Upkeep upkeep) {
    SparkSession spark = upkeep.spark();
    Snapshot snapshot = upkeep.latest();
    List<TableIndex> indexes = TableIndex.of(snapshot);
    Map<UUID, Findings> findings =
        SegmentCheck.run(spark, snapshot, snapshot.segments(), SegmentCheck::againstColumn);
    Report report =
        Report.ofIndexes("status STRING, rows_checked BIGINT, wrong_rows BIGINT, detail STRING");
    for (TableIndex index : indexes) {
      Findings found = index.findingsIn(findings);
      String detail = index.refusal().orElse(found.unsupported());
      String status = detail == null ? "ok" : "unchecked";
      if (found.damage() != null) {
        status = "damaged";
        detail = found.damage() + "; rebuild it with create_index";
      } else if (found.wrongRows() > 0) {
        status = "stale";
        detail = "it lists rows under values that they don't hold; rebuild it with create_index";
      }
      report.add(
          index.name(),
          index.columnName(),
          index.type(),
          status,
          found.rows(),
          found.wrongRows(),
          detail);
    }
    return report.in(spark);
  }
}
