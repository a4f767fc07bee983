package io.lanceidx.spark.read;

import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;

/** What Spark's optimizer is told about a scan's output. */
record ScanStatistics(long rows, long rowBytes, Map<NamedReference, ColumnStatistics> columnStats)
    implements Statistics {

  record Distinct(OptionalLong distinctCount) implements ColumnStatistics {}

  @Override
  public OptionalLong numRows() {
    return OptionalLong.of(rows);
  }

  @Override
  public OptionalLong sizeInBytes() {
    return OptionalLong.of(rows * rowBytes);
  }
}
