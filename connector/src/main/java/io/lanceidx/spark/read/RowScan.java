package io.lanceidx.spark.read;

import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.convert.SparkTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A columnar scan of the rows that a filter selects. */
final class RowScan extends LanceScan {
  /** Each distinct count reads an index's footer, which a wide SELECT * should not wait for. */
  private static final int MOST_COLUMNS_COUNTED = 32;

  private final TableRead read;
  private final RowQuery query;
  private final List<String> refusals;
  private @Nullable Statistics statistics;

  RowScan(TableRead read, RowQuery query, List<String> refusals) {
    super(read.snapshot().table(), read.planner().plan(query));
    this.read = read;
    this.query = query;
    this.refusals = refusals;
  }

  @Override
  public StructType readSchema() {
    return DataTypes.createStructType(
        query.columns().stream()
            .map(column -> SparkTypes.field(new ColumnType.Field(column.root(), column.type())))
            .toList());
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new RowReader.Factory(read.snapshot().table(), query, read.options());
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  List<String> pushed() {
    List<String> entries = new ArrayList<>(List.of(filterEntry(query.filter())));
    if (query.limit() != RowQuery.NO_LIMIT) {
      entries.add("PushedLimit: " + query.limit());
    }
    if (!query.columns().isEmpty()) {
      entries.add(
          "Reads: %d column%s of the selected rows from the data files"
              .formatted(query.columns().size(), query.columns().size() == 1 ? "" : "s"));
    }
    return entries;
  }

  @Override
  List<String> refusals() {
    return refusals;
  }

  /** Upper bounds: a filter's selectivity is in the postings, which the driver does not read. */
  @Override
  public Statistics estimateStatistics() {
    if (statistics == null) {
      long rows = read.snapshot().liveRows();
      long rowBytes = Math.max(1, read.snapshot().table().estimatedRowBytes(query.columns()));
      statistics = new ScanStatistics(rows, rowBytes, distinctCounts());
    }
    return statistics;
  }

  private Map<NamedReference, ColumnStatistics> distinctCounts() {
    Map<NamedReference, ColumnStatistics> counts = new HashMap<>();
    if (query.columns().size() > MOST_COLUMNS_COUNTED) {
      return counts;
    }
    Planner planner = read.planner();
    for (Column column : query.columns()) {
      OptionalLong distinct = planner.distinctValues(column);
      if (distinct.isPresent()) {
        counts.put(
            Expressions.column("`" + column.root().replace("`", "``") + "`"),
            new ScanStatistics.Distinct(distinct));
      }
    }
    return counts;
  }
}
