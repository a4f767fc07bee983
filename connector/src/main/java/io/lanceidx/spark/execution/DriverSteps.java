package io.lanceidx.spark.execution;

import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.read.DriverScan;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** A physical plan over small scans, as work for the driver. */
record DriverSteps(SmallWork work, Function<DriverRun, Stream<InternalRow>> rows) {
  /** Empty if the plan has a node or an expression that needs a task, or is faster in one. */
  static Optional<DriverSteps> of(SparkPlan plan) {
    if (plan instanceof BatchScanExec scan) {
      return scan.scan() instanceof DriverScan source
          ? source.smallWork().map(work -> new DriverSteps(work, run -> run.read(scan, source)))
          : Optional.empty();
    }
    if (plan instanceof LateScanExec late) {
      return late.smallWork()
          .map(
              work ->
                  new DriverSteps(
                      work,
                      run ->
                          run.read(
                              late,
                              late.scan()
                                  .filter(scan -> scan.smallWork().isPresent())
                                  .orElseThrow(DriverRun.OverBudget::new))));
    }
    if (plan instanceof UnionExec union) {
      return ofUnion(union);
    }
    if (plan instanceof HashAggregateExec aggregate) {
      return below(aggregate)
          .filter(
              input -> input.work.aggregatesOnDriver() && PrivateApi.DRIVER_AGGREGATES.isUsable())
          .map(input -> input.then(1, (rows, run) -> DriverAggregate.of(aggregate, rows, run)));
    }
    UnaryOperator<Stream<InternalRow>> step = RowSteps.of(plan);
    int copies = plan instanceof ExpandExec expand ? expand.projections().size() : 1;
    return step == null
        ? Optional.empty()
        : below(plan).map(input -> input.then(copies, (rows, run) -> step.apply(rows)));
  }

  private static Optional<DriverSteps> ofUnion(UnionExec union) {
    List<DriverSteps> inputs =
        Catalyst.list(union.children()).stream().flatMap(child -> of(child).stream()).toList();
    SmallWork all = inputs.stream().map(DriverSteps::work).reduce(SmallWork.NONE, SmallWork::plus);
    return inputs.size() == union.children().size() && all.fitsOneTask()
        ? Optional.of(
            new DriverSteps(all, run -> inputs.stream().flatMap(input -> input.rows.apply(run))))
        : Optional.empty();
  }

  private static Optional<DriverSteps> below(SparkPlan plan) {
    return of(plan.children().head())
        .filter(input -> plan.expressions().forall(DriverSteps::runsAnywhere));
  }

  private static boolean runsAnywhere(Expression expression) {
    if (expression.exists(part -> part instanceof UserDefinedExpression)) {
      return false;
    }
    // These are not evaluated themselves, but say what a node does with their operands.
    if (expression instanceof SortOrder
        || expression instanceof AggregateExpression
        || expression instanceof AggregateFunction) {
      return expression.children().forall(DriverSteps::runsAnywhere);
    }
    return Catalyst.isPure(expression);
  }

  /** The step gives up to {@code copies} rows for each that it takes. */
  private DriverSteps then(
      int copies, BiFunction<Stream<InternalRow>, DriverRun, Stream<InternalRow>> step) {
    return new DriverSteps(work.times(copies), run -> step.apply(rows.apply(run), run));
  }
}
