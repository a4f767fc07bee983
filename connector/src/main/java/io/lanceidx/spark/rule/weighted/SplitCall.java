package io.lanceidx.spark.rule.weighted;

import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;

/**
 * An aggregate call in two steps: partial results below a node, and their merging above it.
 *
 * @param form the call's result, from the merged result of each part
 */
record SplitCall(List<AggregateExpression> parts, Function<List<Expression>, Expression> form) {
  /** A partial sum of longs can't overflow the type of a sum of these. */
  private static final DecimalType WIDEST = DataTypes.createDecimalType(20, 0);

  /** What the node between the two steps does with rows. */
  enum Rows {
    ALL_COUNT,
    /** So the first step must not fail, whatever a row holds. */
    MAY_BE_DROPPED
  }

  static Optional<SplitCall> of(AggregateExpression call, Rows rows) {
    AggregateFunction function = call.aggregateFunction();
    if (call.isDistinct() || call.filter().isDefined() || function.children().size() != 1) {
      return Optional.empty();
    }
    Expression argument = function.children().head();
    if (function instanceof Count || function instanceof Min || function instanceof Max) {
      return Optional.of(
          new SplitCall(
              List.of(call),
              merged ->
                  function instanceof Count ? Catalyst.orZero(merged.get(0)) : merged.get(0)));
    }
    boolean decimal = argument.dataType() instanceof DecimalType;
    if (!(argument.dataType() instanceof NumericType)
        || (argument.dataType() instanceof DecimalType type
            && type.precision() > FoldedCall.MOST_SAFE_DIGITS)) {
      return Optional.empty();
    }
    if (function instanceof Sum sum && WeightedForms.hasSessionsOverflowMode(sum)) {
      boolean mayFail =
          rows == Rows.MAY_BE_DROPPED
              && argument.dataType().equals(DataTypes.LongType)
              && SQLConf.get().ansiEnabled();
      return Optional.of(
          mayFail
              ? new SplitCall(
                  List.of(sumOf(argument, WIDEST)),
                  merged -> WeightedForms.toLongOrFail(merged.get(0)))
              : new SplitCall(
                  List.of(call), merged -> Catalyst.cast(merged.get(0), sum.dataType())));
    }
    if (function instanceof Average mean
        && WeightedForms.hasSessionsOverflowMode(mean)
        && WeightedForms.isAveragedAsDouble(mean)) {
      return of(new Average(new UnscaledValue(argument)).toAggregateExpression(), rows)
          .map(
              unscaled ->
                  new SplitCall(
                      unscaled.parts,
                      merged -> WeightedForms.rescaled(mean, unscaled.form.apply(merged))));
    }
    if (function instanceof Average mean && WeightedForms.hasSessionsOverflowMode(mean)) {
      return Optional.of(
          new SplitCall(
              List.of(
                  sumOf(argument, decimal ? argument.dataType() : DataTypes.DoubleType),
                  new Count(Catalyst.seq(List.of(argument))).toAggregateExpression()),
              merged ->
                  WeightedForms.quotient(mean, merged.get(0), Catalyst.orZero(merged.get(1)))));
    }
    return Optional.empty();
  }

  private static AggregateExpression sumOf(Expression argument, DataType type) {
    return new Sum(Catalyst.cast(argument, type)).toAggregateExpression();
  }

  /**
   * Spark's aggregate that merges the results of a part, of which each counts {@code weight} times.
   */
  static Expression merged(AggregateExpression part, Expression partial, Expression weight) {
    AggregateFunction function = part.aggregateFunction();
    return function instanceof Min || function instanceof Max
        ? ((AggregateFunction) function.withNewChildren(Catalyst.seq(List.of(partial))))
            .toAggregateExpression()
        : WeightedForms.sum(
            new Sum(partial).dataType(), Regrouping.ifCounted(partial, weight), weight);
  }
}
