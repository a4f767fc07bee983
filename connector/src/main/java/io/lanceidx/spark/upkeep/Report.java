package io.lanceidx.spark.upkeep;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The rows that an operation returns. Using the DataFrame does not repeat the operation. */
final class Report {
  private final StructType schema;
  private final List<Row> rows = new ArrayList<>();

  /** {@code columns} is DDL. */
  Report(String columns) {
    this.schema = StructType.fromDDL(columns);
  }

  /** The index's name, column and type, and then these. */
  static Report ofIndexes(String columns) {
    return new Report("name STRING, `column` STRING, type STRING, " + columns);
  }

  Report add(@Nullable Object... values) {
    rows.add(RowFactory.create(values));
    return this;
  }

  Dataset<Row> in(SparkSession spark) {
    return spark.createDataFrame(rows, schema);
  }
}
