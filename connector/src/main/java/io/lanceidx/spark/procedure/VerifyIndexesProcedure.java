package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;

/** {@code verify_indexes(table)}. */
final class VerifyIndexesProcedure extends IndexProcedure {
  VerifyIndexesProcedure(Map<String, String> options) {
    super("verify_indexes", "Checks every index against its stored column.", options);
  }

  @Override
  Dataset<Row> run(LanceIndexes indexes, String table, InternalRow arguments) {
    return indexes.verifyIndexes(table);
  }
}
