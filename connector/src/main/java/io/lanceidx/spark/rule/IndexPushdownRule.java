package io.lanceidx.spark.rule;

import io.lanceidx.spark.read.PlanKind;
import io.lanceidx.spark.read.QueryScope;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Runs just before Spark's own V2 pushdown. It turns an aggregate on a Lance table into one over
 * value counts, and moves into the table filters that V2 can't express. Every other plan is
 * returned as the same object, and so is one that the rule has already rewritten.
 */
public final class IndexPushdownRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan root) {
    boolean correlated = root instanceof Subquery subquery && subquery.correlated();
    QueryScope.current().enter(correlated ? PlanKind.CORRELATED_SUBQUERY : PlanKind.ORDINARY);
    return rewrite(root);
  }

  private static LogicalPlan rewrite(LogicalPlan plan) {
    Optional<LogicalPlan> rewritten = Optional.empty();
    if (plan instanceof Aggregate aggregate) {
      rewritten = AggregateRewrite.of(aggregate);
    } else if (plan instanceof Filter filter) {
      rewritten = FilterRewrite.of(filter);
    } else if (plan instanceof Project project) {
      rewritten = PivotValuesRewrite.of(project);
    }
    return rewritten.orElseGet(() -> plan.mapChildren(IndexPushdownRule::rewrite));
  }
}
