package io.lanceidx.spark.rule;

import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.rule.catalyst.PlanCopies;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Runs just before Spark's own V2 pushdown. It decides how each aggregate on a Lance table is
 * answered, and moves into the table the filters that V2 can't express. A plan without a Lance
 * table is returned as the same object, and so is one that the rule has already dealt with.
 */
public final class IndexPushdownRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan root) {
    boolean correlated = root instanceof Subquery subquery && subquery.correlated();
    return rewrite(
        root,
        correlated ? AggregateRewrite.Place.CORRELATED_SUBQUERY : AggregateRewrite.Place.QUERY);
  }

  private static LogicalPlan rewrite(LogicalPlan plan, AggregateRewrite.Place place) {
    Optional<LogicalPlan> rewritten = Optional.empty();
    if (plan instanceof Aggregate aggregate) {
      rewritten =
          AggregateRewrite.of(aggregate, place)
              .map(
                  outcome ->
                      outcome
                          .toOptional()
                          .orElseGet(
                              () ->
                                  rewrite(
                                      leftToSpark(plan, outcome.refusal().orElseThrow()), place)));
    } else if (plan instanceof Filter filter) {
      rewritten = FilterRewrite.of(filter);
    } else if (plan instanceof Project project) {
      rewritten = PivotValuesRewrite.of(project, place);
    }
    return rewritten.orElseGet(() -> plan.mapChildren(child -> rewrite(child, place)));
  }

  /**
   * Tells the table at the bottom of a weighted relation why the aggregate is not its scan's to
   * answer.
   */
  private static LogicalPlan leftToSpark(LogicalPlan plan, String reason) {
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable table
        ? PlanCopies.withTable(relation, table.leavingAggregate(reason))
        : plan.mapChildren(child -> leftToSpark(child, reason));
  }
}
