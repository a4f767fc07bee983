package io.lanceidx.spark.rule.driver;

import io.lanceidx.spark.read.AggregateScan;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import io.lanceidx.spark.rule.catalyst.WrappingExec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.jspecify.annotations.Nullable;

/**
 * Waits for scalar subqueries, collects dimensions, and hands both to the scan of its first child
 * before that runs.
 */
public final class LateInputsExec extends WrappingExec {
  private static final long serialVersionUID = 1L;

  private final scala.collection.immutable.List<Expression> scalars;
  private final scala.collection.immutable.List<SparkPlan> children;

  public LateInputsExec(
      scala.collection.Seq<Expression> scalars, scala.collection.Seq<SparkPlan> children) {
    this.scalars = scalars.toList();
    this.children = children.toList();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    bind();
    return children.head().execute();
  }

  void bind() {
    prepare();
    waitForSubqueries();
    List<@Nullable Object> values = new ArrayList<>();
    Catalyst.list(scalars).forEach(scalar -> values.add(scalar.eval(InternalRow.empty())));
    BatchScanExec scan = (BatchScanExec) children.head().collectLeaves().head();
    ((AggregateScan) scan.scan())
        .bind(values, () -> inputs().stream().skip(1).map(LateInputsExec::rowsOf).toList());
  }

  private static List<InternalRow> rowsOf(SparkPlan dimension) {
    return DriverRun.of(dimension).orElseGet(() -> Arrays.asList(dimension.executeCollect()));
  }

  @Override
  protected List<Object> arguments() {
    return List.of(scalars, children);
  }

  @Override
  protected List<SparkPlan> inputs() {
    return Catalyst.list(children);
  }

  @Override
  protected SparkPlan withInputs(List<SparkPlan> inputs) {
    return new LateInputsExec(scalars, Catalyst.seq(inputs));
  }
}
