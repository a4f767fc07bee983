package io.lanceidx.spark.rule.weighted;

import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.LanceTable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * The answer to a {@link Demand}.
 *
 * @param groups each of the demand's groups, as an expression on the plan's output
 * @param results what takes the place of each of the demand's calls
 */
public record WeightedRows(LogicalPlan plan, List<Expression> groups, List<Expression> results) {
  /** Whether one reader, or the manifest, gives the final answer. */
  public boolean isFinal() {
    return plan instanceof LocalRelation
        || LanceLeaves.pushdownOf(plan).filter(AggregatePushdown::isFinal).isPresent();
  }

  /**
   * Whether the aggregate stays in the plan: to merge the rows, or for Spark to offer it to the
   * scan. If not, the results are plain expressions.
   */
  public boolean needsAggregate() {
    return !isFinal()
        || (plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable);
  }
}
