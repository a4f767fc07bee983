package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.CustomPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import scala.Option;

/**
 * Stands above an aggregate whose scans do its joins. If their dimensions turn out too large, those
 * scans read nothing, and this node runs the aggregate as Spark had planned it.
 */
public final class JoinFallback extends CustomPlan {
  /** All columns of the child, so that Spark prunes none: the other plan gives them all. */
  private final scala.collection.immutable.List<Attribute> used;

  private final LogicalPlan child;
  private final DimensionBudget budget;

  public JoinFallback(
      scala.collection.Seq<Attribute> used, LogicalPlan child, DimensionBudget budget) {
    this.used = used.toList();
    this.child = child;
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

  DimensionBudget budget() {
    return budget;
  }

  /** A child that has read nothing must not make the rows look few enough to broadcast. */
  @Override
  public Statistics stats() {
    Statistics own = child.stats();
    return budget.isSpent()
        ? own.copy(
            scala.math.BigInt.apply(Long.MAX_VALUE), Option.empty(), own.attributeStats(), false)
        : own;
  }

  @Override
  protected List<Object> arguments() {
    return List.of(used, child, budget);
  }

  @Override
  protected List<LogicalPlan> inputs() {
    return List.of(child);
  }

  @Override
  protected LogicalPlan withInputs(List<LogicalPlan> inputs) {
    return new JoinFallback(used, inputs.get(0), budget);
  }
}
