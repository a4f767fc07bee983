package io.lanceidx.spark.upkeep;

import io.lanceidx.core.table.IndexSegment;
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
        SegmentCheck.againstColumns(upkeep, snapshot, snapshot.segments());
    Report report =
        Report.ofIndexes("status STRING, rows_checked BIGINT, wrong_rows BIGINT, detail STRING");
    for (TableIndex index : indexes) {
      Findings found = index.findingsIn(findings);
      String detail =
          index.segments().stream().allMatch(IndexSegment::isRead)
              ? found.unsupported()
              : index.refusal().orElseThrow();
      String cure =
          index.kind().isPresent()
              ? "; rebuild it with create_index"
              : "; rebuild it with the tool that made it";
      String status = detail == null ? "ok" : "unchecked";
      if (found.damage() != null) {
        status = "damaged";
        detail = found.damage() + cure;
      } else if (found.wrongRows() > 0) {
        status = "stale";
        detail = "it lists rows under values that they don't hold" + cure;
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
