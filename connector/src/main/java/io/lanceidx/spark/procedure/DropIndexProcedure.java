package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;

/** {@code drop_index(table, name)}. */
final class DropIndexProcedure extends IndexProcedure {
  DropIndexProcedure(Map<String, String> options) {
    super(
        "drop_index", "Removes an index.", options, text("name", "the name of the index").build());
  }

  @Override
  Dataset<Row> run(LanceIndexes indexes, String table, InternalRow arguments) {
    return indexes.dropIndex(table, required(arguments, 1));
  }
}
