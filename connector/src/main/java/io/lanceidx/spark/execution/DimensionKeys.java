package io.lanceidx.spark.execution;

import io.lanceidx.core.query.Dimension;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;

/**
 * How the rows of a dimension, once they are collected, bear on a table's join column.
 *
 * @param types of the dimension's rows: its key, the columns that the query uses, and how many rows
 *     each row stands for
 */
public record DimensionKeys(Column column, Kind kind, Equality equality, List<DataType> types) {
  public enum Kind {
    INNER,
    /** A row with no match stays, with NULL in the dimension's columns. */
    OUTER,
    SEMI,
    ANTI;

    public boolean addsColumns() {
      return this == INNER || this == OUTER;
    }
  }

  /** What a NULL on either side matches. */
  public enum Equality {
    /** Nothing, as with {@code =}. */
    PLAIN,
    /** NULL, as with {@code <=>}. */
    NULL_SAFE,
    /** Everything. This is the anti join of {@code NOT IN}. */
    NULL_MATCHES_ALL
  }

  /**
   * What stands for its filter until its rows are known. It also has an index found for the key.
   */
  public Filter lateTest(int input, long likelyKeys) {
    return switch (kind) {
      case INNER, SEMI -> new ValueTest.Late(column, input, likelyKeys, column + " IN (late keys)");
      case ANTI ->
          new ValueTest.Late(column, input, Long.MAX_VALUE, column + " NOT IN (late keys)");
      case OUTER ->
          new ValueTest.Late(column, input, Long.MAX_VALUE, column + " IN OR NOT IN (late keys)");
    };
  }

  Dimension dimensionOf(List<InternalRow> collected) {
    List<ColumnType> own =
        types.stream().map(type -> SparkTypes.orderedOf(type).orElseThrow()).toList();
    int width = types.size() - 2;
    Dimension.Builder dimension = new Dimension.Builder(column, width);
    for (InternalRow row : collected) {
      Value key = SparkValues.fromCatalyst(row.get(0, types.get(0)), own.get(0));
      long weight = row.getLong(width + 1);
      if (weight > 0 && (!key.isNull() || equality != Equality.PLAIN)) {
        Value[] fields = new Value[width];
        Arrays.setAll(
            fields,
            field ->
                SparkValues.fromCatalyst(
                    row.get(field + 1, types.get(field + 1)), own.get(field + 1)));
        dimension.add(key, Arrays.asList(fields), weight);
      }
    }
    return dimension.build();
  }

  /** The conjuncts that take the place of {@link #lateTest}. */
  List<Filter> filterBy(Dimension dimension) {
    if (kind != Kind.ANTI) {
      return kind == Kind.OUTER ? List.of() : List.of(dimension.matched());
    }
    if (equality != Equality.NULL_MATCHES_ALL || dimension.isEmpty()) {
      return List.of(dimension.unmatched());
    }
    Filter isNull = new ValueTest.IsNull(column);
    return List.of(
        Filter.not(isNull), dimension.hasNullKey() ? isNull : Filter.not(dimension.matched()));
  }
}
