package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.translate.Conditions;
import io.lanceidx.spark.translate.OperandTranslator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DecimalType;

/**
 * An aggregate call that the reader folds by group, so that its argument's values never reach
 * Spark.
 *
 * @param aggregates what the reader works out for it
 * @param form the call's result, from the result of each of those over all rows of a group
 */
record FoldedCall(List<Aggregate> aggregates, Function<List<Expression>, Expression> form) {

  static Optional<FoldedCall> of(
      AggregateExpression call, OperandTranslator operands, Demand demand) {
    AggregateFunction function = call.aggregateFunction();
    if (call.isDistinct() || call.filter().isDefined() || function.children().size() != 1) {
      return Optional.empty();
    }
    Expression argument = function.children().head();
    if (function instanceof Count && argument instanceof Literal && !argument.nullable()) {
      return Optional.of(count(Aggregate.COUNT_ROWS));
    }
    if (function instanceof Sum sum
        && WeightedForms.hasSessionsOverflowMode(sum)
        && sum.dataType() instanceof DecimalType
        && !argument.equals(Catalyst.withoutUpCasts(argument))) {
      return operands
          .of(Catalyst.withoutUpCasts(argument))
          .filter(operand -> operand.type().isIntegral())
          .map(
              operand ->
                  sum(
                      Aggregate.Kind.EXACT_SUM,
                      operand,
                      total -> Catalyst.cast(total, sum.dataType())));
    }
    return operands.of(argument).flatMap(operand -> of(function, operand, demand));
  }

  /** {@code COUNT(DISTINCT c)}, for a reader that gives the final answer. */
  static Optional<FoldedCall> ofDistinctCount(AggregateExpression call, Conditions conditions) {
    return conditions
        .aggregateOf(call)
        .filter(count -> count.kind() == Aggregate.Kind.COUNT_DISTINCT)
        .map(FoldedCall::count);
  }

  private static FoldedCall sum(
      Aggregate.Kind kind, Operand operand, UnaryOperator<Expression> form) {
    return new FoldedCall(
        List.of(new Aggregate(kind, operand)), results -> form.apply(results.get(0)));
  }

  private static Optional<FoldedCall> of(
      AggregateFunction function, Operand operand, Demand demand) {
    if (function instanceof Count) {
      return Optional.of(count(new Aggregate(Aggregate.Kind.COUNT_VALUES, operand)));
    }
    if (function instanceof Min || function instanceof Max) {
      return Optional.of(
          new FoldedCall(
              List.of(
                  new Aggregate(
                      function instanceof Min ? Aggregate.Kind.MIN : Aggregate.Kind.MAX, operand)),
              results -> results.get(0)));
    }
    ColumnType type = operand.type();
    boolean decimal = type instanceof ColumnType.Decimal && Numbers.fitBits(type);
    if (!(decimal || type.isIntegral() || type.isFloating())) {
      return Optional.empty();
    }
    // A join can make so many rows that even a sum of ints leaves the range of a long.
    boolean longs =
        type == ColumnType.Scalar.LONG || (type.isIntegral() && !demand.additions().isEmpty());
    if (function instanceof Sum sum && WeightedForms.hasSessionsOverflowMode(sum)) {
      // Without ANSI a sum of longs wraps, in whichever order it is added up.
      boolean mustNotWrap = longs && SQLConf.get().ansiEnabled();
      return Optional.of(
          sum(
              decimal || mustNotWrap ? Aggregate.Kind.EXACT_SUM : Aggregate.Kind.SUM,
              operand,
              total ->
                  mustNotWrap
                      ? WeightedForms.toLongOrFail(total)
                      : Catalyst.cast(total, sum.dataType())));
    }
    if (function instanceof Average mean
        && WeightedForms.hasSessionsOverflowMode(mean)
        && !WeightedForms.isAveragedAsDouble(mean)) {
      return Optional.of(
          new FoldedCall(
              List.of(
                  new Aggregate(
                      decimal || longs ? Aggregate.Kind.EXACT_SUM : Aggregate.Kind.SUM, operand),
                  new Aggregate(Aggregate.Kind.COUNT_VALUES, operand)),
              results ->
                  WeightedForms.quotient(mean, results.get(0), Catalyst.orZero(results.get(1)))));
    }
    return Optional.empty();
  }

  private static FoldedCall count(Aggregate aggregate) {
    return new FoldedCall(List.of(aggregate), results -> Catalyst.orZero(results.get(0)));
  }

  /** Spark's aggregate that merges the partial results of one of the reader's. */
  static Expression merged(Aggregate aggregate, Expression partial) {
    return switch (aggregate.kind()) {
      case COUNT_ROWS, COUNT_VALUES, SUM, EXACT_SUM -> Catalyst.sum(partial);
      case MIN -> new Min(partial).toAggregateExpression();
      case MAX -> new Max(partial).toAggregateExpression();
      case COUNT_DISTINCT -> throw new IllegalArgumentException("Distinct counts don't add up.");
    };
  }
}
