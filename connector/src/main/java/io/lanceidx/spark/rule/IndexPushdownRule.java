package io.lanceidx.spark.rule;

import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.rule.weighted.LanceLeaves;
import io.lanceidx.spark.rule.weighted.OnePartition;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Runs just before Spark's own V2 pushdown. It decides how each aggregate on a Lance table is
 * answered, and moves into the table the filters that V2 can't express. A plan without a Lance
 * table is returned as the same object, and so is one that the rule has already dealt with.
 */
public final class IndexPushdownRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan root) {
    boolean correlated = root instanceof Subquery subquery && subquery.correlated();
    AggregateRewrite.Place place =
        correlated ? AggregateRewrite.Place.CORRELATED_SUBQUERY : AggregateRewrite.Place.QUERY;
    return PrivateApi.PLAN_REWRITES
        .attempt(
            () -> {
              if (!LanceLeaves.occurAnywhereIn(root)) {
                return root;
              }
              LogicalPlan aggregated = withAggregates(root, place);
              return withFilters(
                  aggregated.fastEquals(root) ? root : OnePartition.sortedLocally(aggregated));
            })
        .orElse(root);
  }

  /** From the bottom up, since one side of a join may be an aggregate itself. */
  private static LogicalPlan withAggregates(LogicalPlan plan, AggregateRewrite.Place place) {

    Optional<LogicalPlan> pivot =
        plan instanceof Project project ? PivotValuesRewrite.of(project, place) : Optional.empty();
    return rewritten(
        pivot.orElseGet(() -> plan.mapChildren(child -> withAggregates(child, place))), place);
  }

  private static LogicalPlan rewritten(LogicalPlan node, AggregateRewrite.Place place) {
    if (!(node instanceof Aggregate aggregate)) {
      return node;
    }
    return AggregateRewrite.of(aggregate, place)
        .map(
            outcome ->
                outcome
                    .toOptional()
                    .orElseGet(
                        () -> LanceLeaves.leftToSpark(node, outcome.refusal().orElseThrow())))
        .orElse(node);
  }

  private static LogicalPlan withFilters(LogicalPlan plan) {
    Optional<LogicalPlan> moved =
        plan instanceof Filter filter ? FilterRewrite.of(filter) : Optional.empty();
    return moved.orElseGet(() -> plan.mapChildren(IndexPushdownRule::withFilters));
  }
}
