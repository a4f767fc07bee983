package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.CustomPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/**
 * Stands above an aggregate whose scans do its joins. If their dimensions turn out too large, those
 * scans read nothing, and this node runs the aggregate as Spark had planned it.
 */
public final class JoinFallback extends CustomPlan {
  private final DimensionBudget budget;

  /**
   * {@code used} has all columns of the child, so that Spark prunes none: the other plan gives them
   * all.
   */
  public JoinFallback(
      scala.collection.Seq<Attribute> used, LogicalPlan child, DimensionBudget budget) {
    super(used, child, budget);
    this.budget = budget;
  }

  public static boolean isNeededBy(LogicalPlan plan) {
    return plan.exists(node -> node instanceof LateScan late && late.lacksBudget());
  }

  /** Both plans give the same columns. */
  public static LogicalPlan above(LogicalPlan plan, LogicalPlan fallback, long dimensionBytes) {
    DimensionBudget budget = new DimensionBudget(dimensionBytes, fallback);
    return new JoinFallback(plan.output(), sharing(plan, budget), budget);
  }

  private static LogicalPlan sharing(LogicalPlan plan, DimensionBudget budget) {
    LogicalPlan below = plan.mapChildren(child -> sharing(child, budget));
    return below instanceof LateScan late && late.lacksBudget() ? late.with(budget) : below;
  }

  @Override
  public SparkPlan toPhysical(List<SparkPlan> children) {
    return new JoinFallbackExec(children.get(0), budget);
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return children().head().output().toList();
  }

  /** A child that has read nothing must not make the rows look few enough to broadcast. */
  @Override
  public Statistics stats() {
    Statistics own = children().head().stats();
    return budget.isSpent()
        ? own.copy(
            scala.math.BigInt.apply(Long.MAX_VALUE), Option.empty(), own.attributeStats(), false)
        : own;
  }
}
