package io.lanceidx.spark.rule;

import io.lanceidx.spark.rule.catalyst.PlanCopies;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/**
 * Makes a query's final sort a local one where its rows are in one partition. The order is the
 * same, and Spark then runs a small aggregate without adaptive execution, which would take as long
 * as the aggregate.
 */
final class OnePartitionSort {
  private OnePartitionSort() {}

  static LogicalPlan atTopOf(LogicalPlan plan) {
    if (plan instanceof Project) {
      return plan.mapChildren(OnePartitionSort::atTopOf);
    }
    return plan instanceof Sort sort
            && sort.global()
            && staysOneStep(sort)
            && hasOnePartition(sort.child())
        ? PlanCopies.withinPartitions(sort)
        : plan;
  }

  private static boolean hasOnePartition(LogicalPlan plan) {
    return (plan instanceof Project || plan instanceof Filter)
        ? staysOneStep(plan) && hasOnePartition(plan.children().head())
        : plan instanceof Repartition gathered && gathered.numPartitions() == 1;
  }

  /** Spark later turns most subqueries into joins, which may shuffle the rows. */
  private static boolean staysOneStep(LogicalPlan plan) {
    return !plan.expressions()
        .exists(
            expression ->
                expression.exists(
                    part ->
                        part instanceof PlanExpression<?>
                            && !(part instanceof ScalarSubquery && part.children().isEmpty())));
  }
}
