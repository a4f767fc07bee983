package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.spark.compat.Catalyst;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * The answer to an {@link InputRequest}: a plan whose columns are the values, the partials and a
 * weight.
 *
 * @param weight how many rows a row stands for. It is 0 on a row that only carries a partial, and
 *     always 1 where the number does not matter.
 */
record WeightedInput(
    LogicalPlan plan,
    Map<Expression, Expression> values,
    Map<AggregateExpression, Expression> partials,
    Expression weight) {

  /** {@code rest} has the conjuncts, the additions and the use to ask with. */
  static Outcome<WeightedInput> of(WeightedRelation relation, InputRequest request, Demand rest) {
    return relation
        .rowsFor(
            new Demand(
                request.values(),
                request.calls(),
                rest.conjuncts(),
                rest.additions(),
                rest.given(),
                rest.use()))
        .require(
            rows ->
                rows.results().stream()
                    .map(WeightedInput::ofOneRow)
                    .noneMatch(
                        result -> result.exists(part -> part instanceof AggregateExpression)),
            "a sum of wide decimals passes through several joins")
        .map(rows -> project(request, rows.plan(), rows.groups(), rows.results()));
  }

  /** For any plan: each row stands for itself. */
  static WeightedInput ofPlainRows(LogicalPlan plan, InputRequest request) {
    List<Expression> results = new ArrayList<>();
    for (AggregateExpression call : request.calls()) {
      WeightedCall weighted = WeightedCall.of(call).toOptional().orElseThrow();
      results.add(weighted.form().apply(weighted.inputs(), Catalyst.literal(1)));
    }
    return project(request, plan, request.values(), results);
  }

  private static WeightedInput project(
      InputRequest request, LogicalPlan rows, List<Expression> values, List<Expression> results) {
    List<NamedExpression> columns = new ArrayList<>();
    values.forEach(value -> columns.add(Catalyst.named(value, "value_" + columns.size())));
    int partials = request.partials().size();
    results
        .subList(0, partials)
        .forEach(
            result -> columns.add(Catalyst.named(ofOneRow(result), "partial_" + columns.size())));
    columns.add(
        Catalyst.named(
            results.size() > partials ? ofOneRow(results.get(partials)) : Catalyst.literal(1),
            "weight"));
    return withLayoutOf(request, new Project(Catalyst.seq(columns), rows));
  }

  /** For a plan that has the columns which the request asks for, in their order. */
  static WeightedInput withLayoutOf(InputRequest request, LogicalPlan plan) {
    // An outer join may make any of them NULL.
    Iterator<Attribute> columns =
        Catalyst.list(plan.output()).stream()
            .map(column -> column.withNullability(true))
            .iterator();
    Map<Expression, Expression> values = new HashMap<>();
    Map<AggregateExpression, Expression> partials = new HashMap<>();
    request.values().forEach(value -> values.put(value, columns.next()));
    request.partials().forEach(call -> partials.put(call, columns.next()));
    return new WeightedInput(
        plan,
        values,
        partials,
        request.detail() == NeededDetail.COUNTS ? columns.next() : Catalyst.literal(1));
  }

  /**
   * What a result would be for a group of one row: the sum, the least and the greatest of one value
   * are that value.
   */
  private static Expression ofOneRow(Expression result) {
    return Catalyst.replace(
        result,
        part ->
            part instanceof AggregateExpression call
                    && (call.aggregateFunction() instanceof Sum
                        || call.aggregateFunction() instanceof Min
                        || call.aggregateFunction() instanceof Max)
                ? Optional.of(
                    Catalyst.cast(call.aggregateFunction().children().head(), call.dataType()))
                : Optional.empty());
  }

  /**
   * This input as an outer join gives it. A row of NULLs that the join has added stands for one
   * row.
   */
  WeightedInput padded() {
    return weight instanceof Literal
        ? this
        : new WeightedInput(
            plan,
            values,
            partials,
            new Coalesce(Catalyst.seq(List.of(weight, Catalyst.literal(1)))));
  }

  /** The expression, with the inputs' columns in place of their values. */
  static Expression onColumns(Expression expression, List<WeightedInput> inputs) {
    return Catalyst.replace(
        expression,
        part ->
            inputs.stream()
                .flatMap(input -> Stream.ofNullable(input.values().get(part)))
                .findFirst());
  }
}
