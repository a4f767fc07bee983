package io.lanceidx.spark.rule.weighted;

import static io.lanceidx.spark.compat.Catalyst.cast;
import static java.util.Objects.requireNonNull;

import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Mode;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/** Spark's one-argument aggregates as functions of a value and its weight, with the same types. */
final class WeightedForms {
  /** The most decimal digits of a weight, which is the number of rows behind one partial row. */
  private static final int WEIGHT_DIGITS = 18;

  private static final int MOST_DIGITS = 38;

  /**
   * Spark's optimizer averages decimals as doubles when the result has at most this many digits.
   */
  private static final int DOUBLE_DIGITS = 15;

  /** It sums decimals as longs when they have at most this many. */
  static final int MOST_DIGITS_SUMMED_AS_LONG = 8;

  private WeightedForms() {}

  static Optional<BinaryOperator<Expression>> of(AggregateFunction function) {

    if (function instanceof Sum sum && isNumber(sum.child()) && hasSessionsOverflowMode(sum)) {
      return Optional.of((value, weight) -> sum(sum.dataType(), value, weight));
    }
    if (function instanceof Average mean
        && isNumber(mean.child())
        && hasSessionsOverflowMode(mean)) {
      return Optional.of((value, weight) -> average(mean, value, weight));
    }

    if (function instanceof Percentile percentile
        && percentile.frequencyExpression().equals(Catalyst.literal(1))) {
      return Optional.of((value, weight) -> percentile(percentile, value, weight));
    }
    if (function instanceof Mode mode
        && WeightedMode.takes(mode.dataType())
        && breaksTiesFreely(mode)) {
      return Optional.of(
          (value, weight) -> Catalyst.aggregate(new WeightedMode(mode.dataType()), value, weight));
    }
    return SketchedCall.of(function).flatMap(SketchedCall::weighted);
  }

  /** A new instance takes the session's mode. try_sum and try_avg have another. */
  static boolean hasSessionsOverflowMode(AggregateFunction sumOrMean) {
    Expression argument = sumOrMean.children().head();
    return sumOrMean.equals(sumOrMean instanceof Sum ? new Sum(argument) : new Average(argument));
  }

  static boolean isAveragedAsDouble(Average mean) {
    return mean.dataType() instanceof DecimalType result && result.precision() <= DOUBLE_DIGITS;
  }

  /** Spark's own final expression for the average, applied to this sum and count. */
  static Expression quotient(Average mean, Expression sum, Expression count) {
    return finish(
        mean,
        Map.of("sum", cast(sum, mean.aggBufferAttributes().head().dataType()), "count", count)
            ::get);
  }

  private static boolean isNumber(Expression value) {
    return value.dataType() instanceof NumericType;
  }

  private static boolean breaksTiesFreely(Mode mode) {
    return mode.equals(new Mode(mode.child()));
  }

  static Expression countWhere(Expression condition, Expression weight) {
    return Catalyst.orZero(Catalyst.sum(Catalyst.when(condition, weight)));
  }

  static Expression sum(DataType result, Expression value, Expression weight) {
    if (weight.equals(Catalyst.literal(1))) {
      return cast(
          Catalyst.sum(result instanceof DecimalType ? value : cast(value, result)), result);
    }
    if (result instanceof DecimalType) {
      return cast(exactSum(value, weight), result);
    }
    boolean longs = result.equals(DataTypes.LongType) && value.dataType().equals(result);
    if (longs && SQLConf.get().ansiEnabled()) {
      // One value times its count can overflow where the total does not.
      return toLongOrFail(exactSum(cast(value, DataTypes.createDecimalType(19, 0)), weight));
    }
    return Catalyst.sum(new Multiply(cast(value, result), cast(weight, result)));
  }

  private static Expression exactSum(Expression decimal, Expression weight) {
    DecimalType type = (DecimalType) decimal.dataType();
    if (type.precision() + WEIGHT_DIGITS < MOST_DIGITS) {
      DataType weights = DataTypes.createDecimalType(WEIGHT_DIGITS, 0);
      return Catalyst.sum(new Multiply(decimal, cast(weight, weights)));
    }
    // Spark's product would give up decimal places to stay within 38 digits.
    return Catalyst.aggregate(
        new WeightedDecimalSum(type, SQLConf.get().ansiEnabled()), decimal, weight);
  }

  /**
   * Steps past the end of the range, so that the error is the arithmetic overflow of Spark's sum.
   */
  static Expression toLongOrFail(Expression total) {
    DecimalType type = (DecimalType) total.dataType();
    LongFunction<Expression> bound =
        end -> new Literal(Decimal.apply(end, type.precision(), 0), type);
    Expression above = new GreaterThan(total, bound.apply(Long.MAX_VALUE));
    Expression below = new LessThan(total, bound.apply(Long.MIN_VALUE));
    Expression clamped =
        new If(
            above,
            Catalyst.literal(Long.MAX_VALUE),
            new If(below, Catalyst.literal(Long.MIN_VALUE), cast(total, DataTypes.LongType)));
    Expression step =
        new If(
            above, Catalyst.literal(1), new If(below, Catalyst.literal(-1), Catalyst.literal(0)));
    return new Add(clamped, step);
  }

  private static Expression average(Average mean, Expression value, Expression weight) {
    if (isAveragedAsDouble(mean)) {
      Expression unscaled = new UnscaledValue(value);
      return rescaled(mean, average(new Average(unscaled), unscaled, weight));
    }
    DataType sumType = mean.aggBufferAttributes().head().dataType();
    return quotient(mean, sum(sumType, value, weight), countWhere(new IsNotNull(value), weight));
  }

  /**
   * For a mean that {@link #isAveragedAsDouble}: its result, from the mean of the unscaled values.
   */
  static Expression rescaled(Average mean, Expression ofUnscaled) {
    double unit = Math.pow(10, ((DecimalType) mean.child().dataType()).scale());
    return cast(new Divide(ofUnscaled, new Literal(unit, DataTypes.DoubleType)), mean.dataType());
  }

  static boolean isSummedAsLong(Sum sum) {
    return sum.child().dataType() instanceof DecimalType type
        && type.precision() <= MOST_DIGITS_SUMMED_AS_LONG;
  }

  /** For such a sum: its result, from the sum of the unscaled values. */
  static Expression rescaled(Sum sum, Expression ofUnscaled) {
    DecimalType type = (DecimalType) sum.dataType();
    return new MakeDecimal(ofUnscaled, type.precision(), type.scale());
  }

  /**
   * The sum of decimals, unless the flag is 1. Then it fails under ANSI, and is NULL without, as
   * Spark's does.
   */
  static Expression unlessOverflown(Expression flag, Expression total) {
    Expression overflown = new EqualTo(flag, Catalyst.literal(1));
    return new If(
        overflown,
        new CheckOverflowInSum(
            Catalyst.when(new Not(overflown), total),
            (DecimalType) total.dataType(),
            !SQLConf.get().ansiEnabled(),
            null),
        total);
  }

  /**
   * Spark's own final expression for the function, with each field of its aggregation buffer
   * replaced by the given expression.
   */
  static Expression finish(
      DeclarativeAggregate function, Function<String, @Nullable Expression> buffer) {
    return Catalyst.replace(
        function.evaluateExpression(),
        part ->
            part instanceof Attribute field
                ? Optional.of(requireNonNull(buffer.apply(field.name()), field.name()))
                : Optional.empty());
  }

  private static Expression percentile(Percentile percentile, Expression value, Expression weight) {
    List<Expression> arguments =
        List.of(value, percentile.percentageExpression(), Catalyst.orZero(weight));
    return ((AggregateFunction) percentile.withNewChildren(Catalyst.seq(arguments)))
        .toAggregateExpression();
  }
}
