package io.lanceidx.spark.translate;

import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkValues;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;

/**
 * Translates {@code CAST(c AS wider) > constant} to a test on {@code c} itself. Spark does that for
 * some types, but never for the value of a subquery, as in {@code c > (SELECT AVG(c) ...)}.
 */
record WidenedComparison(Conditions conditions) {

  Optional<Filter> of(Expression test) {
    if (!(test instanceof BinaryComparison comparison) || test instanceof EqualNullSafe) {
      return Optional.empty();
    }
    return Operator.of(comparison.symbol())
        .flatMap(
            operator ->
                of(comparison.left(), operator, comparison.right())
                    .or(() -> of(comparison.right(), operator.mirrored(), comparison.left())));
  }

  private Optional<Filter> of(Expression widened, Operator operator, Expression constant) {
    if (!(widened instanceof Cast cast
            && constant instanceof Literal literal
            && literal.value() != null)
        || !Catalyst.withoutUpCasts(cast).equals(cast.child())) {
      return Optional.empty();
    }
    Column column = conditions.columnOf(cast.child()).orElse(null);
    if (column == null) {
      return Optional.empty();
    }
    if (column.type().isIntegral()) {
      return Optional.of(onIntegers(column, cast, operator, literal));
    }
    // The engine holds a float as its double, and compares decimals of any scale.
    ColumnType type = column.type().isFloating() ? ColumnType.Scalar.DOUBLE : column.type();
    return SparkValues.literal(literal.value(), literal.dataType(), type)
        .toOptional()
        .map(value -> new ValueTest.Compare(column, operator, value));
  }

  /**
   * A cast may round, but never turns back. So the comparison changes its result at two integers at
   * most.
   */
  private static Filter onIntegers(Column column, Cast cast, Operator operator, Literal constant) {
    Filter atLeast =
        from(column, value -> new GreaterThanOrEqual(castOf(cast, column, value), constant));
    Filter above = from(column, value -> new GreaterThan(castOf(cast, column, value), constant));
    return switch (operator) {
      case GREATER_OR_EQUAL -> atLeast;
      case GREATER -> above;
      case LESS -> Filter.not(atLeast);
      case LESS_OR_EQUAL -> Filter.not(above);
      case EQUAL, NULL_SAFE_EQUAL -> Filter.and(List.of(atLeast, Filter.not(above)));
    };
  }

  /** The values from the first that passes, which is found by bisection. */
  private static Filter from(Column column, LongFunction<Expression> test) {
    long greatest = Numbers.greatestOf(column.type());
    LongPredicate passes =
        value -> Boolean.TRUE.equals(test.apply(value).eval(InternalRow.empty()));
    if (!passes.test(greatest)) {
      return new ValueTest.Compare(column, Operator.GREATER, Value.of(greatest));
    }
    long low = ~greatest;
    for (long high = greatest; low < high; ) {
      long middle = low + ((high - low) >>> 1);
      if (passes.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return new ValueTest.Compare(column, Operator.GREATER_OR_EQUAL, Value.of(low));
  }

  private static Expression castOf(Cast cast, Column column, long value) {
    Expression literal =
        new Literal(
            SparkValues.toCatalyst(Value.of(value), column.type()), cast.child().dataType());
    return cast.withNewChildren(Catalyst.seq(List.of(literal)));
  }
}
