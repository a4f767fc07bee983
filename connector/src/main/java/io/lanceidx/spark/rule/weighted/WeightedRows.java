package io.lanceidx.spark.rule.weighted;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * The answer to a {@link Demand}.
 *
 * @param groups each of the demand's groups, as an expression on the plan's output
 * @param results what takes the place of each of the demand's calls
 */
public record WeightedRows(
    LogicalPlan plan, List<Expression> groups, List<Expression> results, State state) {
  /** What is left of the aggregate. */
  public enum State {
    /** It still merges the rows. */
    PARTIAL,
    /** It stays in the plan, for Spark to offer to a scan that will answer it in one task. */
    OFFERED_WHOLE,
    /** Nothing: there is one row a group, and the results are plain expressions on it. */
    FINAL
  }
}
