package io.lanceidx.spark.convert;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.util.List;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.aggregate.Sum;

/** Translates Spark's V2 aggregations to groupings. */
public record Aggregations(TableColumns columns) {

  public Outcome<Grouping> translate(Aggregation aggregation) {
    return Outcome.<Expression, GroupKey>all(
            List.of(aggregation.groupByExpressions()),
            key -> ordered(key).map(GroupKey.ByValue::new))
        .flatMap(
            keys ->
                Outcome.all(List.of(aggregation.aggregateExpressions()), this::translate)
                    .map(aggregates -> new Grouping(keys, aggregates)));
  }

  private Outcome<Aggregate> translate(AggregateFunc function) {
    if (function instanceof CountStar) {
      return Outcome.accepted(new Aggregate.CountRows());
    }
    if (function instanceof Count count) {
      return ordered(count.column())
          .map(
              c ->
                  count.isDistinct()
                      ? new Aggregate.CountDistinct(c)
                      : new Aggregate.CountValues(c));
    }
    if (function instanceof Min min) {
      return ordered(min.column()).map(Aggregate.Min::new);
    }
    if (function instanceof Max max) {
      return ordered(max.column()).map(Aggregate.Max::new);
    }
    if (function instanceof Sum sum && !sum.isDistinct()) {
      return ordered(sum.column())
          .require(column -> cannotOverflow(column.type()), sum.describe() + " could overflow")
          .map(Aggregate.Sum::new);
    }
    return Outcome.declined(function.describe() + " is not answered by the scan itself");
  }

  /**
   * The API does not say whether an overflow should fail, wrap or give NULL; it offers AVG as such
   * a sum; and it casts a partial decimal sum back to the column's type. The rule takes those sums.
   */
  private static boolean cannotOverflow(ColumnType type) {
    return type.isFloating() || (type.isIntegral() && type != ColumnType.Scalar.LONG);
  }

  private Outcome<Column> ordered(Expression expression) {
    return columns
        .of(expression)
        .require(column -> column.type().isOrdered(), expression.describe() + " is not a scalar");
  }
}
