package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;

/** {@code create_index(table, column [, type])}. */
final class CreateIndexProcedure extends IndexProcedure {
  CreateIndexProcedure(Map<String, String> options) {
    super(
        "create_index",
        "Builds an index on a column, in place of the one that it has.",
        options,
        text("column", "a column, or a field of a struct").build(),
        text("type", "bitmap, btree or label_list; chosen if left out")
            .defaultValue("CAST(NULL AS STRING)")
            .build());
  }

  @Override
  Dataset<Row> run(LanceIndexes indexes, String table, InternalRow arguments) {
    String type = arguments.isNullAt(2) ? null : arguments.getString(2);
    return indexes.createIndex(table, required(arguments, 1), type);
  }
}
