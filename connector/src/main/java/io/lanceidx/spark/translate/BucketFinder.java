package io.lanceidx.spark.translate;

import io.lanceidx.core.query.Bucketing;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryExpression;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Ceil;
import org.apache.spark.sql.catalyst.expressions.DateFormatClass;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Floor;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Round;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.expressions.WidthBucket;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.types.DataTypes;

/**
 * Finds the part of an expression that puts a number or a time in a bucket: {@code to_date(ts)} in
 * {@code weekofyear(ts)}, or {@code floor(score * 10)} in {@code floor(score * 10) / 10}. Rows can
 * then be grouped by that bucket, and not by each of the column's many values.
 *
 * @param hasFewValues whether an index counts a column's values faster than its rows could be put
 *     in buckets
 */
public record BucketFinder(
    Conditions conditions, java.util.function.Predicate<Column> hasFewValues) {
  /** {@code part} is the piece of the expression that the key gives. */
  record Found(Expression part, GroupKey key) {}

  Optional<Found> in(Expression expression) {
    return in(expression, expression);
  }

  /**
   * Only a part that Spark evaluates for every row is taken, since the reader will, and it may
   * throw.
   */
  private Optional<Found> in(Expression whole, Expression part) {
    // The reader works out the rest too, once a bucket, if that gives a value that it can group by.
    Expression keyed = keyTypeOf(whole).isPresent() ? whole : part;
    Optional<Found> here = keyOf(part, keyed).map(key -> new Found(keyed, key));
    boolean passesThrough =
        (part instanceof UnaryExpression && !(part instanceof TryEval))
            || (part instanceof BinaryExpression
                && !(part instanceof And)
                && !(part instanceof Or));
    return here.isPresent() || !passesThrough
        ? here
        : onlyVariable(part).flatMap(inner -> in(whole, inner));
  }

  private static Optional<ColumnType> keyTypeOf(Expression expression) {
    return SparkTypes.scalarOf(expression.dataType()).filter(type -> !type.isFloating());
  }

  /** {@code keyed} is the expression itself, or a function of it alone. */
  private Optional<GroupKey> keyOf(Expression expression, Expression keyed) {
    ColumnType type = keyTypeOf(expression).orElse(null);
    Expression input = expression;
    List<ZoneId> zones = new ArrayList<>();
    while (type != null && conditions.columnOf(input).isEmpty()) {
      Expression child = onlyVariable(input).orElse(null);
      if (child == null || !(neverTurnsBack(input, child) || isWallClockIn(zones, input))) {
        return Optional.empty();
      }
      if (input instanceof TimeZoneAwareExpression zoned
          && child.dataType().equals(DataTypes.TimestampType)) {
        zones.add(zoned.zoneId());
      }
      input = child;
    }
    Column column = conditions.columnOf(input).orElse(null);
    // A second step on a timestamp would have its clock changes at other values than the column's.
    if (type == null
        || column == null
        || input.equals(Catalyst.withoutUpCasts(expression))
        || zones.size() > 1
        || !isBucketed(column)) {
      return Optional.empty();
    }
    ZoneId zone = zones.isEmpty() ? ZoneOffset.UTC : zones.get(0);
    ColumnType keyType = keyTypeOf(keyed).orElseThrow();
    Bucketing buckets =
        new CatalystBucketing(
            CatalystFunction.of(expression, type, input, column.type()),
            CatalystFunction.of(keyed, keyType, expression, type),
            zone,
            keyed.sql());
    return Optional.of(new GroupKey.ByBucket(column, buckets, keyType));
  }

  /**
   * Spark truncates a wall-clock time by way of an instant in the session's zone, and so has its
   * clock changes.
   */
  private static boolean isWallClockIn(List<ZoneId> zones, Expression step) {
    return step instanceof Cast cast
        && cast.child().dataType().equals(DataTypes.TimestampNTZType)
        && cast.dataType().equals(DataTypes.TimestampType)
        && zones.equals(List.of(cast.zoneId()))
        && !(cast.child() instanceof TimeZoneAwareExpression);
  }

  private boolean isBucketed(Column column) {
    ColumnType type = column.type();
    return (type.isIntegral()
            || type.isFloating()
            || type == ColumnType.Scalar.TIMESTAMP
            || type == ColumnType.Scalar.TIMESTAMP_NTZ)
        && !hasFewValues.test(column);
  }

  /** The expression's only child that is not a constant, if it has exactly one. */
  private static Optional<Expression> onlyVariable(Expression expression) {
    List<Expression> variable =
        Catalyst.list(expression.children()).stream()
            .filter(child -> !isPlainConstant(child))
            .toList();
    return variable.size() == 1 ? Optional.of(variable.get(0)) : Optional.empty();
  }

  private static boolean isPlainConstant(Expression expression) {
    return expression instanceof Literal literal
        && literal.value() != null
        && !(literal.value() instanceof Number number && !Double.isFinite(number.doubleValue()));
  }

  /** Whether the step only rises, or only falls, as its child rises. An error counts as neither. */
  private static boolean neverTurnsBack(Expression step, Expression child) {
    ColumnType from = SparkTypes.scalarOf(child.dataType()).orElse(null);
    ColumnType to = SparkTypes.scalarOf(step.dataType()).orElse(null);
    if (from == null || to == null) {
      return false;
    }
    boolean first = step.children().head().equals(child);
    if (step instanceof Cast cast) {
      boolean toDay =
          to == ColumnType.Scalar.DATE
              && (from == ColumnType.Scalar.TIMESTAMP || from == ColumnType.Scalar.TIMESTAMP_NTZ);
      // A float that is too large for an int or a long becomes the largest of them. But try_cast
      // gives NULL for it, at both ends of the range.

      return toDay
          || OperandTranslator.widens(from, to)
          || (from.isFloating()
              && !cast.evalMode().equals(EvalMode.TRY())
              && (to == ColumnType.Scalar.INT || to == ColumnType.Scalar.LONG));
    }
    if (step instanceof Add || step instanceof Subtract || step instanceof Multiply) {
      return to.isFloating()
          && !Catalyst.list(step.children()).stream()
              .anyMatch(BucketFinder::isZero); // Integers can wrap.
    }
    if (step instanceof DateFormatClass format) {
      return first
          && String.valueOf(format.right().eval(null)).matches("yyyy([-/.]?MM([-/.]?dd)?)?");
    }
    return step instanceof Floor
        || step instanceof Ceil
        || step instanceof Year
        || (step instanceof TruncTimestamp && !first)
        || (first
            && (step instanceof Divide
                || step instanceof IntegralDivide
                || step instanceof TruncDate
                || step instanceof WidthBucket))
        || (first && step instanceof Round && to.isFloating());
  }

  private static boolean isZero(Expression expression) {
    return expression instanceof Literal literal
        && literal.value() instanceof Number number
        && number.doubleValue() == 0;
  }
}
