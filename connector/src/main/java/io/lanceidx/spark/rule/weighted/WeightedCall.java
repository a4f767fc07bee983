package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.ArrayType;

/**
 * An aggregate call in a form that works on value counts. Only functions that skip NULLs and don't
 * depend on row order have one, so a FILTER clause is just an input that is NULL elsewhere.
 *
 * @param inputs in terms of the table's columns
 * @param detail {@code PRESENCE} if repeated values make no difference, else {@code COUNTS}
 */
public record WeightedCall(List<Expression> inputs, NeededDetail detail, Form form) {
  /** The result, over rows that each stand for {@code weight} rows with those inputs. */
  interface Form {
    Expression apply(List<Expression> inputs, Expression weight);
  }

  public static Outcome<WeightedCall> of(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    List<Expression> arguments = Catalyst.list(function.children());
    UnaryOperator<Expression> filtered =
        input -> call.filter().isEmpty() ? input : Catalyst.when(call.filter().get(), input);

    if (ignoresRepeats(call)) {
      Form same =
          (inputs, weight) ->
              PlanCopies.withUnfilteredFunction(
                  call, function.withNewChildren(Catalyst.seq(inputs)));

      return Outcome.accepted(
          new WeightedCall(arguments.stream().map(filtered).toList(), NeededDetail.PRESENCE, same));
    }
    if (function instanceof Count) {
      Expression counted =
          arguments.stream()
              .filter(argument -> !(argument instanceof Literal) || argument.nullable())
              .map(WeightedCall::isPresent)
              .reduce(And::new)
              .orElse(Literal.TrueLiteral());
      Form sum = (inputs, weight) -> WeightedForms.countWhere(inputs.get(0), weight);
      return Outcome.accepted(
          new WeightedCall(List.of(filtered.apply(counted)), NeededDetail.COUNTS, sum));
    }
    return WeightedForms.of(function)
        .filter(form -> !call.isDistinct())
        .map(
            form ->
                new WeightedCall(
                    List.of(filtered.apply(arguments.get(0))),
                    NeededDetail.COUNTS,
                    (inputs, weight) -> form.apply(inputs.get(0), weight)))
        .map(Outcome::accepted)
        .orElseGet(() -> Outcome.declined(call.sql() + " does not follow from value counts"));
  }

  /** {@code count_if(p)} arrives as a count of {@code IF(NOT p, NULL, p)}. */
  private static Expression isPresent(Expression argument) {
    if (argument instanceof If choice
        && choice.trueValue() instanceof Literal absent
        && absent.value() == null) {
      Expression test = choice.falseValue();
      if (choice.predicate().equals(new Not(test))
          || choice.predicate().equals(new EqualTo(test, Literal.FalseLiteral()))) {
        return Catalyst.when(test, Literal.TrueLiteral());
      }
    }
    return new IsNotNull(argument);
  }

  private static boolean ignoresRepeats(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    if (function instanceof CollectSet) {
      return !((ArrayType) function.dataType()).containsNull(); // NULLs mean RESPECT NULLS.
    }
    boolean onlyWithDistinct =
        function instanceof Count
            || function instanceof Sum
            || function instanceof Average
            || function instanceof CentralMomentAgg;
    return (onlyWithDistinct && call.isDistinct())
        || function instanceof Min
        || function instanceof Max
        || function instanceof HyperLogLogPlusPlus
        || function instanceof BitAndAgg
        || function instanceof BitOrAgg;
  }
}
