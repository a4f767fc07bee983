package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;

/** {@code history(table)}. */
final class HistoryProcedure extends IndexProcedure {
  HistoryProcedure(Map<String, String> options) {
    super("history", "Lists the versions, oldest first.", options);
  }

  @Override
  Dataset<Row> run(LanceIndexes indexes, String table, InternalRow arguments) {
    return indexes.history(table);
  }
}
