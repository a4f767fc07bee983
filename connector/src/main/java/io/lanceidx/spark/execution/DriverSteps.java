package io.lanceidx.spark.execution;

import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.read.DriverScan;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** A physical plan over small scans, as work for the driver. */
record DriverSteps(SmallWork work, Function<DriverRun, Stream<InternalRow>> rows) {
  /** Empty if the plan has a node or an expression that needs a task, or is faster in tasks. */
  static Optional<DriverSteps> of(SparkPlan plan) {
    return ofAnySize(plan).filter(steps -> steps.work.beatsJobs());
  }

  private static Optional<DriverSteps> ofAnySize(SparkPlan plan) {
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
                              run.waitFor(late::scan)
                                  .filter(scan -> scan.smallWork().isPresent())
                                  .orElseThrow(DriverRun.OverBudget::new))));
    }
    if (RowSteps.passesRowsOn(plan)) {
      return ofAnySize(plan.children().head());
    }
    if (plan instanceof UnionExec) {
      return inputsOf(plan)
          .map(
              inputs ->
                  new DriverSteps(
                      inputs.stream()
                          .map(DriverSteps::work)
                          .reduce(SmallWork.NONE, SmallWork::plus),
                      run -> inputs.stream().flatMap(input -> input.rows.apply(run))));
    }
    return DriverAggregate.of(plan)
        .flatMap(DriverSteps::ofAggregate)
        .or(() -> DriverJoin.of(plan).flatMap(DriverSteps::ofJoin))
        .or(() -> DriverWindow.of(plan).flatMap(DriverSteps::ofWindow))
        .or(() -> ofRowStep(plan));
  }

  private static Optional<DriverSteps> ofAggregate(DriverAggregate aggregate) {
    SparkPlan first = (SparkPlan) aggregate.first();
    List<Expression> expressions =
        Stream.of(first, (SparkPlan) aggregate.last())
            .distinct()
            .flatMap(node -> Catalyst.list(node.expressions()).stream())
            .toList();
    return below(first, expressions)
        .map(
            input ->
                input.then(
                    input.work.aggregated(
                        aggregate.first().groupingExpressions().size(),
                        aggregate.first().aggregateExpressions().size()),
                    aggregate::over));
  }

  private static Optional<DriverSteps> ofJoin(DriverJoin join) {
    SparkPlan plan = (SparkPlan) join.join();
    return inputsOf(plan)
        .filter(any -> plan.expressions().forall(DriverSteps::runsAnywhere))
        .map(
            sides ->
                new DriverSteps(
                    sides.get(0).work.joined(sides.get(1).work, join.join().leftKeys().size()),
                    run ->
                        join.over(
                            sides.get(0).rows.apply(run), sides.get(1).rows.apply(run), run)));
  }

  private static Optional<DriverSteps> ofWindow(DriverWindow window) {
    return below(window.window(), window.expressions())
        .map(input -> input.then(input.work.aggregated(1, window.calls().size()), window::over));
  }

  private static Optional<DriverSteps> ofRowStep(SparkPlan plan) {
    RowSteps.Step step = RowSteps.of(plan);
    if (step == null) {
      return Optional.empty();
    }
    int copies = plan instanceof ExpandExec expand ? expand.projections().size() : 1;
    return below(plan, Catalyst.list(plan.expressions()))
        .map(
            input ->
                input.then(
                    plan instanceof SortExec
                        ? input.work.sorted()
                        : input.work.mapped(plan.expressions().size()).times(copies),
                    step));
  }

  private static Optional<List<DriverSteps>> inputsOf(SparkPlan plan) {
    List<DriverSteps> inputs =
        Catalyst.list(plan.children()).stream()
            .map(DriverSteps::ofAnySize)
            .takeWhile(Optional::isPresent)
            .map(Optional::orElseThrow)
            .toList();
    return Optional.of(inputs).filter(all -> all.size() == plan.children().size());
  }

  private static Optional<DriverSteps> below(SparkPlan plan, List<Expression> evaluated) {
    return ofAnySize(plan.children().head())
        .filter(input -> evaluated.stream().allMatch(DriverSteps::runsAnywhere));
  }

  private static boolean runsAnywhere(Expression expression) {
    // These are not evaluated themselves, but say what a node does with their operands.
    if (expression instanceof SortOrder
        || expression instanceof AggregateExpression
        || expression instanceof AggregateFunction) {
      return expression.children().forall(DriverSteps::runsAnywhere);
    }
    Expression own =
        Catalyst.replace(
            expression,
            part ->
                part instanceof org.apache.spark.sql.execution.ScalarSubquery
                    ? Optional.of(new Literal(null, part.dataType()))
                    : Optional.empty());
    return Catalyst.isPure(own) && !Catalyst.hasUsersCode(own);
  }

  private DriverSteps then(SmallWork more, RowSteps.Step step) {
    return new DriverSteps(more, run -> step.apply(rows.apply(run), run));
  }
}
