package io.lanceidx.spark.rule.driver;

import io.lanceidx.spark.rule.catalyst.Catalyst;
import io.lanceidx.spark.rule.catalyst.WrappingPlan;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A scan with the subqueries and dimensions that it waits for. It gives the rows of its first
 * child, the scan. The other children are the dimensions.
 */
public final class LateInputs extends WrappingPlan {
  /** The scalar subqueries, and then every column of the dimensions, so that Spark prunes none. */
  private final scala.collection.immutable.List<Expression> used;

  private final scala.collection.immutable.List<LogicalPlan> children;
  private final DimensionBudget budget;

  public LateInputs(
      scala.collection.Seq<Expression> used,
      scala.collection.Seq<LogicalPlan> children,
      DimensionBudget budget) {
    this.used = used.toList();
    this.children = children.toList();
    this.budget = budget;
  }

  /** One with dimensions can run only below a {@link JoinFallback}. */
  public static LogicalPlan of(
      LogicalPlan scan, List<Expression> scalars, List<LogicalPlan> dimensions) {
    List<Expression> used = new ArrayList<>(scalars);
    List<LogicalPlan> children = new ArrayList<>(List.of(scan));
    children.addAll(dimensions);
    children.forEach(child -> used.addAll(Catalyst.list(child.output())));
    return new LateInputs(Catalyst.seq(used), Catalyst.seq(children), DimensionBudget.NONE);
  }

  /** Whether it has dimensions, and no budget for them yet. */
  @SuppressWarnings("ReferenceEquality")
  boolean lacksBudget() {
    return children.size() > 1 && budget == DimensionBudget.NONE;
  }

  LateInputs with(DimensionBudget shared) {
    return new LateInputs(used, children, shared);
  }

  DimensionBudget budget() {
    return budget;
  }

  List<Expression> scalars() {
    return Catalyst.list(used).stream().filter(input -> !(input instanceof Attribute)).toList();
  }

  @Override
  protected List<Object> arguments() {
    return List.of(used, children, budget);
  }

  @Override
  protected List<LogicalPlan> inputs() {
    return Catalyst.list(children);
  }

  @Override
  protected LogicalPlan withInputs(List<LogicalPlan> inputs) {
    return new LateInputs(used, Catalyst.seq(inputs), budget);
  }
}
