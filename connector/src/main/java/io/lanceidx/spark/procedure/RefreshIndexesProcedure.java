package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;

/** {@code refresh_indexes(table)}. */
final class RefreshIndexesProcedure extends IndexProcedure {
  RefreshIndexesProcedure(Map<String, String> options) {
    super(
        "refresh_indexes",
        "Covers appended rows, and rebuilds stale and damaged indexes.",
        options);
  }

  @Override
  Dataset<Row> run(LanceIndexes indexes, String table, InternalRow arguments) {
    return indexes.refreshIndexes(table);
  }
}
