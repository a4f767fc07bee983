package io.lanceidx.spark.rule.weighted;

import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.ValueCountsTable;
import io.lanceidx.spark.rule.catalyst.PlanCopies;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/** The Lance tables at the bottom of a plan. */
public final class LanceLeaves {
  private LanceLeaves() {}

  /** Whether the plan reads one, in whatever form. Its subqueries are left out. */
  static boolean occurIn(LogicalPlan plan) {
    return plan.exists(
        node -> {
          LogicalPlan leaf = node instanceof DataSourceV2ScanRelation read ? read.relation() : node;
          return leaf instanceof DataSourceV2Relation relation
              && (relation.table() instanceof LanceTable
                  || relation.table() instanceof ValueCountsTable);
        });
  }

  /** Whether the plan or one of its subqueries reads one. */
  public static boolean occurAnywhereIn(LogicalPlan plan) {
    return occurIn(plan) || plan.subqueriesAll().exists(LanceLeaves::occurIn);
  }

  /**
   * Tells those that the rule has not dealt with why an aggregate is not their scan's to answer.
   */
  public static LogicalPlan leftToSpark(LogicalPlan plan, String reason) {
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable table
            && !table.isDecided()
        ? PlanCopies.withTable(relation, table.leavingAggregate(reason))
        : plan.mapChildren(child -> leftToSpark(child, reason));
  }

  /**
   * The same for a plan that is optimized later, if at all. It reads the versions that the present
   * query does.
   */
  public static LogicalPlan settled(LogicalPlan plan, String reason) {
    if (plan instanceof DataSourceV2ScanRelation built
        && built.relation().table() instanceof LanceTable table) {
      return PlanCopies.withTable(built, table.leavingAggregate(reason));
    }
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable table
        ? PlanCopies.withTable(relation, table.settled(relation.options(), reason))
        : plan.mapChildren(child -> settled(child, reason));
  }
}
