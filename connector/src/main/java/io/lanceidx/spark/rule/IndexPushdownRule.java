package io.lanceidx.spark.rule;

import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.rule.beside.LanceSparkTables;
import io.lanceidx.spark.rule.transfer.KeyTransfer;
import io.lanceidx.spark.rule.weighted.ExistenceSides;
import io.lanceidx.spark.rule.weighted.LanceLeaves;
import io.lanceidx.spark.rule.weighted.OnePartition;
import java.util.Optional;
import org.apache.spark.sql.catalyst.optimizer.PropagateEmptyRelation;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Runs just before Spark's own V2 pushdown. It sends keys along the joins of Lance tables, decides
 * how each aggregate on them is answered, and moves into the table the filters that V2 can't
 * express. A plan without a Lance table is returned as the same object, and so is one that the rule
 * has already dealt with.
 */
public final class IndexPushdownRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan root) {
    // Spark optimizes such a subquery on its own first, and then makes it a join. The rule waits
    // for that.
    if (root instanceof Subquery subquery && subquery.correlated()) {
      return root;
    }
    return PrivateApi.PLAN_REWRITES
        .attempt(() -> LanceSparkTables.optimized(root, IndexPushdownRule::optimized))
        .orElse(root);
  }

  private static LogicalPlan optimized(LogicalPlan root) {
    if (!LanceLeaves.occurAnywhereIn(root)) {
      return root;
    }
    // Spark drops the parts that are known to be empty only later, and can't look inside our nodes.
    LogicalPlan joined = KeyTransfer.in(SubqueryScans.reopened(PropagateEmptyRelation.apply(root)));
    LogicalPlan aggregated = ExistenceSides.grouped(withAggregates(joined));
    return withFilters(
        aggregated.fastEquals(joined) ? joined : OnePartition.sortedLocally(aggregated));
  }

  /** From the bottom up, since one side of a join may be an aggregate itself. */
  private static LogicalPlan withAggregates(LogicalPlan plan) {
    Optional<LogicalPlan> pivot =
        plan instanceof Project project ? PivotValuesRewrite.of(project) : Optional.empty();
    return rewritten(pivot.orElseGet(() -> plan.mapChildren(IndexPushdownRule::withAggregates)));
  }

  private static LogicalPlan rewritten(LogicalPlan node) {
    if (!(node instanceof Aggregate aggregate)) {
      return node;
    }
    return AggregateRewrite.of(aggregate)
        .map(
            outcome ->
                outcome
                    .toOptional()
                    .or(() -> AggregateSplit.of(aggregate))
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
