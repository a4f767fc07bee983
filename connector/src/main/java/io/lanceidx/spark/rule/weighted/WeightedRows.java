package io.lanceidx.spark.rule.weighted;

import org.apache.spark.sql.catalyst.expressions.Expression;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * The answer to a {@link Demand}.
 *
 * @param groups each of the demand's groups, as an expression on the plan's output
 * @param results what takes the place of each of the demand's calls, in an aggregate over the plan
 */
public record WeightedRows(LogicalPlan plan, List<Expression> groups, List<Expression> results) {}
