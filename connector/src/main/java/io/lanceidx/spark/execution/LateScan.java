package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomPlan;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;

/** The scan of a {@link LateQuery}. Its children are the dimensions that it waits for. */
public final class LateScan extends CustomPlan {
  private final scala.collection.immutable.List<Attribute> output;
  private final LateQuery query;

  /** The scalar subqueries, and then every column of the dimensions, so that Spark prunes none. */
  private final scala.collection.immutable.List<Expression> used;

  private final DimensionBudget budget;

  public LateScan(
      scala.collection.Seq<Attribute> output,
      LateQuery query,
      scala.collection.Seq<Expression> used,
      scala.collection.Seq<LogicalPlan> dimensions,
      DimensionBudget budget) {
    super(output, query, used, dimensions, budget);
    this.output = output.toList();
    this.query = query;
    this.used = used.toList();

    this.budget = budget;
  }

  /** One with dimensions can run only below a {@link JoinFallback}. */
  public static LogicalPlan of(
      List<Attribute> output,
      LateQuery query,
      List<Expression> scalars,
      List<LogicalPlan> dimensions) {
    List<Expression> used = new ArrayList<>(scalars);
    dimensions.forEach(dimension -> used.addAll(Catalyst.list(dimension.output())));
    return new LateScan(
        Catalyst.seq(output),
        query,
        Catalyst.seq(used),
        Catalyst.seq(dimensions),
        DimensionBudget.NONE);
  }

  public LateQuery query() {
    return query;
  }

  /** Whether it has dimensions, and no budget for them yet. */
  @SuppressWarnings("ReferenceEquality")
  boolean lacksBudget() {
    return children().nonEmpty() && budget == DimensionBudget.NONE;
  }

  LateScan with(DimensionBudget shared) {
    return new LateScan(output, query, used, children(), shared);
  }

  @Override
  public SparkPlan toPhysical(List<SparkPlan> plannedDimensions) {
    List<Expression> scalars =
        Catalyst.list(used).stream().filter(input -> !(input instanceof Attribute)).toList();
    return new LateScanExec(
        output, query, Catalyst.seq(scalars), Catalyst.seq(plannedDimensions), budget);
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Statistics stats() {
    return Catalyst.statistics(query.planned().mostRows(), Long.BYTES + schema().defaultSize());
  }
}
