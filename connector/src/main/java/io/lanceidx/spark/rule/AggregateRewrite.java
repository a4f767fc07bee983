package io.lanceidx.spark.rule;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregateRequest;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.rule.weighted.Demand;
import io.lanceidx.spark.rule.weighted.OnePartition;
import io.lanceidx.spark.rule.weighted.WeightedRelation;
import io.lanceidx.spark.rule.weighted.WeightedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Ends a {@link WeightedRelation}: puts weighted rows under an aggregate, and each function's
 * weighted form in its place.
 *
 * <pre>
 * SELECT year(day), COUNT(*), COUNT(DISTINCT c) FROM t GROUP BY 1
 *
 * Aggregate year(day): sum(if(grouping = 0, rows)), count(DISTINCT if(grouping = 1, c))
 *   Scan (day, rows) of grouping 0, and (day, c) of grouping 1
 * </pre>
 *
 * <p>Spark still evaluates every expression, but once a value and not once a row. It sees stored
 * values, and only those that a selected row holds, so its results and its errors stay the same.
 */
final class AggregateRewrite {

  private final Aggregate aggregate;
  private final List<Attribute> groups = new ArrayList<>();
  private final List<AggregateExpression> calls;

  private AggregateRewrite(Aggregate aggregate) {
    this.aggregate = aggregate;
    for (Attribute input : Catalyst.list(aggregate.child().output())) {
      if (aggregate.groupingExpressions().exists(key -> key.references().contains(input))
          && !groups.contains(input)) {
        groups.add(input);
      }
    }
    this.calls = callsOf(aggregate);
  }

  static List<AggregateExpression> callsOf(Aggregate aggregate) {
    List<AggregateExpression> calls = new ArrayList<>();
    for (NamedExpression result : Catalyst.list(aggregate.aggregateExpressions())) {
      Catalyst.walk(
          (Expression) result,
          part -> !(part instanceof AggregateExpression call && calls.add(call)));
    }
    return calls;
  }

  /** Empty if the aggregate is not on a weighted relation. */
  static Optional<Outcome<LogicalPlan>> of(Aggregate aggregate) {
    // A stream's state has the aggregate's own form.
    if (aggregate.isStreaming()) {
      return Optional.empty();
    }
    return WeightedRelation.of(aggregate.child())
        .filter(relation -> aggregate.groupingExpressions().forall(Expression::deterministic))
        .map(
            relation -> {
              AggregateRewrite rewrite = new AggregateRewrite(aggregate);
              return relation.rowsFor(rewrite.demand()).map(rows -> rewrite.over(rows, relation));
            });
  }

  private Demand demand() {
    boolean plain = aggregate.groupingExpressions().forall(key -> key instanceof Attribute);
    return Demand.of(
        List.copyOf(groups),
        calls,
        plain ? AggregateRequest.Use.ANSWER : AggregateRequest.Use.MERGE);
  }

  private LogicalPlan over(WeightedRows rows, WeightedRelation relation) {
    Function<Expression, Optional<Expression>> weighted =
        part ->
            part instanceof AggregateExpression call
                ? Optional.of(rows.results().get(calls.indexOf(call)))
                : Optional.empty();
    List<NamedExpression> results =
        Catalyst.list(aggregate.aggregateExpressions()).stream()
            .map(result -> (NamedExpression) Catalyst.replace((Expression) result, weighted))
            .toList();
    LogicalPlan plan =
        rows.needsAggregate()
            ? PlanCopies.withResults(aggregate, results, OnePartition.ifSmall(withGroups(rows)))
            : new Project(Catalyst.seq(results), withGroups(rows));
    plan = relation.withFallback(plan, aggregate);
    return rows.isFinal() && !groups.isEmpty() ? OnePartition.declared(plan) : plan;
  }

  /** The rows, with each attribute that the aggregate groups by under its old name and id. */
  private LogicalPlan withGroups(WeightedRows rows) {
    List<NamedExpression> columns = new ArrayList<>(Catalyst.list(rows.plan().output()));
    for (int group = 0; group < groups.size(); group++) {
      if (!rows.plan().outputSet().contains(groups.get(group))) {
        columns.add(Catalyst.as(rows.groups().get(group), groups.get(group)));
      }
    }
    return columns.size() == rows.plan().output().size()
        ? rows.plan()
        : new Project(Catalyst.seq(columns), rows.plan());
  }
}
