package io.lanceidx.spark.rule;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.RowScan;
import io.lanceidx.spark.rule.weighted.LanceLeaves;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.CollapseProject;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.optimizer.RewritePredicateSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Makes the tables of subqueries a part of the query around them. Spark has built their scans
 * already, and turns IN and EXISTS into joins only later.
 */
final class SubqueryScans {
  private SubqueryScans() {}

  /** Spark's own rule makes the joins, with its own meaning of NULL. */
  static LogicalPlan reopened(LogicalPlan plan) {
    LogicalPlan joins = RewritePredicateSubquery.apply(plan);
    return takenBack(
        joins.fastEquals(plan) ? plan : CollapseProject.apply(ColumnPruning.apply(joins)));
  }

  private static LogicalPlan takenBack(LogicalPlan plan) {
    if (plan instanceof DataSourceV2ScanRelation built
        && built.relation().table() instanceof LanceTable table
        && built.scan() instanceof RowScan rows
        && rows.query().isUnlimited()) {
      return PlanCopies.withTable(
          built.relation(), table.takenBack(rows), Catalyst.list(built.output()));
    }
    LogicalPlan node = plan.mapChildren(SubqueryScans::takenBack);
    if (node instanceof Filter filter
        && LanceLeaves.occurIn(filter)
        && Catalyst.conjuncts(filter.condition()).stream()
            .anyMatch(SubqueryScans::isRuntimeFilter)) {
      return Catalyst.filtered(
          filter.child(),
          Catalyst.conjuncts(filter.condition()).stream()
              .filter(test -> !isRuntimeFilter(test))
              .toList());
    }
    return node;
  }

  /** They only repeat what a join above them does. */
  private static boolean isRuntimeFilter(Expression test) {
    return test instanceof DynamicPruning || test instanceof BloomFilterMightContain;
  }
}
