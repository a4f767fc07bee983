package io.lanceidx.spark.rule.driver;

import io.lanceidx.spark.read.AggregateScan;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import io.lanceidx.spark.rule.catalyst.WrappingExec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag$;

/**
 * Waits for scalar subqueries, collects dimensions, and hands both to the scan of its first child
 * before that runs.
 */
public final class LateInputsExec extends WrappingExec {
  private static final long serialVersionUID = 1L;

  private final scala.collection.immutable.List<Expression> scalars;
  private final scala.collection.immutable.List<SparkPlan> children;
  private final DimensionBudget budget;

  public LateInputsExec(
      scala.collection.Seq<Expression> scalars,
      scala.collection.Seq<SparkPlan> children,
      DimensionBudget budget) {
    this.budget = budget;
    this.scalars = scalars.toList();
    this.children = children.toList();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return bind()
        ? children.head().execute()
        : sparkContext().emptyRDD(ClassTag$.MODULE$.apply(InternalRow.class));
  }

  /** False if the dimensions are too large. The {@link JoinFallbackExec} above then takes over. */
  boolean bind() {
    prepare();
    waitForSubqueries();
    List<@Nullable Object> values = new ArrayList<>();
    Catalyst.list(scalars).forEach(scalar -> values.add(scalar.eval(InternalRow.empty())));
    BatchScanExec scan = (BatchScanExec) children.head().collectLeaves().head();
    return ((AggregateScan) scan.scan()).bind(values, this::dimensions) && !budget.isSpent();
  }

  private Optional<List<List<InternalRow>>> dimensions() {
    List<List<InternalRow>> rows =
        inputs().stream().skip(1).flatMap(dimension -> budget.collect(dimension).stream()).toList();
    return budget.isSpent() ? Optional.empty() : Optional.of(rows);
  }

  @Override
  protected List<Object> arguments() {
    return List.of(scalars, children, budget);
  }

  @Override
  protected List<SparkPlan> inputs() {
    return Catalyst.list(children);
  }

  @Override
  protected SparkPlan withInputs(List<SparkPlan> inputs) {
    return new LateInputsExec(scalars, Catalyst.seq(inputs), budget);
  }
}
