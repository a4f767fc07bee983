package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.query.Dimension;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/**
 * A join on one column with a side that is small enough to collect: a <em>dimension</em>. Its keys
 * become a filter on the table, and its other columns look-ups on the key.
 *
 * @param rows the dimension: its key, the {@code values}, and how many rows each row stands for
 * @param values the dimension's columns that the query uses
 */
record DimensionJoin(
    Expression key,
    Kind kind,
    Equality equality,
    LogicalPlan rows,
    List<Attribute> values,
    long likelyKeys)
    implements Addition {

  enum Kind {
    INNER,
    /** A row with no match stays, with NULL in the dimension's columns. */
    OUTER,
    SEMI,
    ANTI;

    boolean addsColumns() {
      return this == INNER || this == OUTER;
    }
  }

  /** What a NULL on either side matches. */
  enum Equality {
    /** Nothing, as with {@code =}. */
    PLAIN,
    /** NULL, as with {@code <=>}. */
    NULL_SAFE,
    /** Everything. This is the anti join of {@code NOT IN}. */
    NULL_MATCHES_ALL
  }

  @Override
  public Addition withKey(Expression other) {
    return new DimensionJoin(other, kind, equality, rows, values, likelyKeys);
  }

  /**
   * What stands for its filter until its rows are known. It also has an index found for the key.
   */
  Filter lateTest(Column column, int input) {
    return switch (kind) {
      case INNER, SEMI -> new ValueTest.Late(column, input, likelyKeys, column + " IN (late keys)");
      case ANTI ->
          new ValueTest.Late(column, input, Long.MAX_VALUE, column + " NOT IN (late keys)");
      case OUTER ->
          new ValueTest.Late(column, input, Long.MAX_VALUE, column + " IN OR NOT IN (late keys)");
    };
  }

  Dimension collect(Column column, List<InternalRow> collected) {
    List<DataType> types = Catalyst.list(rows.output()).stream().map(Attribute::dataType).toList();
    List<ColumnType> own =
        types.stream().map(type -> SparkTypes.orderedOf(type).orElseThrow()).toList();
    Dimension.Builder dimension = new Dimension.Builder(column, values.size());
    for (InternalRow row : collected) {
      Value key = SparkValues.fromCatalyst(row.get(0, types.get(0)), own.get(0));
      long weight = row.getLong(types.size() - 1);
      if (weight > 0 && (!key.isNull() || equality != Equality.PLAIN)) {
        Value[] fields = new Value[values.size()];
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
    Filter isNull = new ValueTest.IsNull(dimension.column());
    return List.of(
        Filter.not(isNull), dimension.hasNullKey() ? isNull : Filter.not(dimension.matched()));
  }
}
