package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;

/** {@code describe_indexes(table)}. */
final class DescribeIndexesProcedure extends IndexProcedure {
  DescribeIndexesProcedure(Map<String, String> options) {
    super(
        "describe_indexes",
        "Lists the indexes, what they cover and whether queries can use them.",
        options);
  }

  @Override
  Dataset<Row> run(LanceIndexes indexes, String table, InternalRow arguments) {
    return indexes.describeIndexes(table);
  }
}
