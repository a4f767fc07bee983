package io.lanceidx.spark.rule.weighted;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.translate.KeyFinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Takes a demand through a node that needs its inputs' rows as plain columns, such as a join. It
 * says what to ask of each input, and restates the aggregate on the node's output.
 *
 * <p>{@code SUM(a.x)} above a join of {@code a} and {@code b} becomes the sum of {@code a}'s
 * partial sums, each times {@code b}'s weight. A call that uses both sides, or that can't be split,
 * gets its columns as values, and the product of both weights.
 */
final class Regrouping {
  private final Demand demand;
  private final SplitCall.Rows rows;
  private final Map<AggregateExpression, SplitCall> split = new HashMap<>();

  Regrouping(Demand demand, SplitCall.Rows rows) {
    this.demand = demand;
    this.rows = rows;
    demand
        .calls()
        .forEach(call -> SplitCall.of(call, rows).ifPresent(parts -> split.put(call, parts)));
  }

  /**
   * It names only the topmost node. One further down may be Spark's own addition, such as a filter
   * below an explode.
   */
  static String reasonBelow(String node, String reason) {
    return "below " + node + ", " + reason.replaceFirst("^below [^,]+, ", "");
  }

  /**
   * @param isValue whether the input can give an expression as one column
   * @param own what the node itself works out
   */
  Outcome<InputRequest> requestOf(Predicate<Expression> isValue, List<Expression> own) {
    List<Expression> evaluated = new ArrayList<>(demand.groups());
    List<Expression> checked = new ArrayList<>(demand.groups());
    List<AggregateExpression> partials = new ArrayList<>();
    NeededDetail detail = NeededDetail.PRESENCE;
    for (AggregateExpression call : demand.calls()) {
      Outcome<WeightedCall> outcome = WeightedCall.of(call);
      WeightedCall weighted = outcome.toOptional().orElse(null);
      if (weighted == null) {
        return Outcome.declined(outcome.refusal().orElseThrow());
      }
      checked.addAll(weighted.inputs());
      if (split.containsKey(call)
          && isFolded(call.aggregateFunction().children().head(), isValue)) {
        partials.addAll(split.get(call).parts());
      } else {
        evaluated.addAll(weighted.inputs());
        detail = detail.and(weighted.detail());
      }
    }
    evaluated.addAll(own);
    InputRequest request =
        new InputRequest(
            valuesIn(evaluated, isValue), partials.stream().distinct().toList(), detail);
    return checked.stream()
        .flatMap(expression -> KeyFinder.refusalOf(expression).stream())
        .findFirst()
        .map(Outcome::<InputRequest>declined)
        .orElseGet(() -> Outcome.accepted(request));
  }

  private boolean isFolded(Expression argument, Predicate<Expression> isValue) {
    return rows == SplitCall.Rows.ALL_COUNT
        ? isValue.test(argument)
        : Catalyst.cannotFail(argument)
            && passesNullOn(argument)
            && argument.references().nonEmpty()
            && argument.references().forall(isValue::test);
  }

  /** An outer join adds rows of NULLs, which no partial result has seen. */
  private static boolean passesNullOn(Expression argument) {
    return (argument.children().isEmpty()
            || argument instanceof Cast
            || argument instanceof BinaryArithmetic
            || argument instanceof UnscaledValue)
        && argument.children().forall(Regrouping::passesNullOn);
  }

  /** The largest parts of the expressions that are values. */
  static List<Expression> valuesIn(List<Expression> expressions, Predicate<Expression> isValue) {
    Set<Expression> values = new LinkedHashSet<>();
    for (Expression expression : expressions) {
      Catalyst.walk(
          expression,
          part -> {
            if (isValue.test(part)) {
              values.add(part);
            }
            return !values.contains(part);
          });
    }
    return List.copyOf(values);
  }

  /** The answer to the demand, from the node's plan and those of its inputs that are weighted. */
  Outcome<WeightedRows> over(LogicalPlan plan, List<WeightedInput> inputs) {
    List<Expression> groups =
        demand.groups().stream().map(group -> WeightedInput.onColumns(group, inputs)).toList();
    return Outcome.all(demand.calls(), call -> resultOf(call, inputs))
        .map(results -> new WeightedRows(plan, groups, results));
  }

  private Outcome<Expression> resultOf(AggregateExpression call, List<WeightedInput> inputs) {
    SplitCall parts = split.get(call);
    for (WeightedInput input : inputs) {
      if (parts != null && input.partials().keySet().containsAll(parts.parts())) {
        Expression others = product(inputs.stream().filter(other -> !other.equals(input)));
        return Outcome.accepted(
            parts
                .form()
                .apply(
                    parts.parts().stream()
                        .map(
                            part ->
                                SplitCall.merged(
                                    part, requireNonNull(input.partials().get(part)), others))
                        .toList()));
      }
    }
    Expression weight = product(inputs.stream());
    return WeightedCall.of(call)
        .map(
            weighted ->
                weighted
                    .form()
                    .apply(
                        weighted.inputs().stream()
                            .map(input -> WeightedInput.onColumns(input, inputs))
                            .map(
                                input ->
                                    weighted.detail() == NeededDetail.COUNTS
                                        ? ifCounted(input, weight)
                                        : input)
                            .toList(),
                        weight));
  }

  /** NULL on a row that stands for none: infinity times 0 would be NaN. */
  static Expression ifCounted(Expression value, Expression weight) {
    return weight instanceof Literal || value.equals(Literal.TrueLiteral())
        ? value
        : Catalyst.when(new GreaterThan(weight, Catalyst.literal(0)), value);
  }

  private static Expression product(Stream<WeightedInput> inputs) {
    return inputs
        .map(WeightedInput::weight)
        .filter(weight -> !(weight instanceof Literal))
        .reduce(Multiply::new)
        .orElse(Catalyst.literal(1));
  }
}
