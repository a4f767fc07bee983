package io.lanceidx.spark.analysis;

import io.lanceidx.spark.read.LanceTable;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Finds the Lance table that a name stands for in a session. */
public final class TableLookup {
  private TableLookup() {}

  /**
   * Empty unless the name is that of a Lance table itself. A view that filters or joins one is not.
   */
  public static Optional<LanceTable> find(SparkSession spark, String name) {
    LogicalPlan plan;
    try {
      plan = spark.table(name).queryExecution().analyzed();
    } catch (Exception error) { // Scala throws checked ones undeclared.
      if (error instanceof AnalysisException) {
        return Optional.empty();
      }
      throw error;
    }
    return relationOf(plan);
  }

  /** The Lance table that a plan is, under whatever names. */
  static Optional<LanceTable> relationOf(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias || plan instanceof View) {
      return relationOf(plan.children().head());
    }
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable table
        ? Optional.of(table)
        : Optional.empty();
  }
}
