package io.lanceidx.spark.rule;

import io.lanceidx.spark.catalog.NamedTable;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.rule.catalyst.PlanCopies;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * From version 4.1 on, Spark does not load a table whose name it has cached, and takes the one in
 * its cache. This rule loads it after all. If the table has changed, by another name or another
 * writer, the query then misses the cache.
 */
public final class CachedNameRule extends Rule<LogicalPlan> {
  private final SparkSession session;

  public CachedNameRule(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return session.sharedState().cacheManager().isEmpty() ? plan : reloaded(plan);
  }

  /** What an earlier DataFrame has analyzed stays as it is, and so keeps its own cache. */
  private static LogicalPlan reloaded(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof NamedTable table) {
      LanceTable now = table.reloaded();
      return now.equals(table) ? plan : PlanCopies.withTable(relation, now);
    }
    return plan.mapChildren(CachedNameRule::reloaded);
  }
}
