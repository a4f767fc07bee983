package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExec;
import org.jspecify.annotations.Nullable;

/**
 * Spark's window functions with no task, for ranks, running totals and totals of a whole partition.
 * The rows come sorted.
 */
record DriverWindow(WindowExec window, List<Call> calls) {
  record Call(DeclarativeAggregate function, boolean isRunning) {}

  static Optional<DriverWindow> of(SparkPlan plan) {
    if (!(plan instanceof WindowExec window)
        || !window.partitionSpec().forall(Interpreted::isKey)) {
      return Optional.empty();
    }
    List<Call> calls =
        Catalyst.list(window.windowExpression()).stream()
            .flatMap(column -> callOf(column).stream())
            .toList();
    return Optional.of(new DriverWindow(window, calls))
        .filter(any -> calls.size() == window.windowExpression().size());
  }

  private static Optional<Call> callOf(NamedExpression column) {
    if (!(column instanceof Alias alias
        && alias.child() instanceof WindowExpression over
        && over.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame
        && frame.lower() == UnboundedPreceding$.MODULE$)) {
      return Optional.empty();
    }
    boolean isRunning =
        frame.upper() == CurrentRow$.MODULE$ && frame.frameType() == RowFrame$.MODULE$;
    Expression function =
        over.windowFunction() instanceof AggregateExpression call
                && call.filter().isEmpty()
                && !call.isDistinct()
            ? call.aggregateFunction()
            : over.windowFunction();
    boolean known =
        !(function instanceof WindowFunction)
            || function instanceof Rank
            || function instanceof DenseRank
            || function instanceof RowNumber;
    return function instanceof DeclarativeAggregate declared
            && known
            && Accumulator.isBuiltIn(declared)
            && (isRunning || frame.upper() == UnboundedFollowing$.MODULE$)
        ? Optional.of(new Call(declared, isRunning))
        : Optional.empty();
  }

  /** What it evaluates. */
  List<Expression> expressions() {
    return Stream.concat(
            Catalyst.list(window.partitionSpec()).stream(),
            calls.stream().flatMap(call -> Catalyst.list(call.function().children()).stream()))
        .toList();
  }

  Stream<InternalRow> over(Stream<InternalRow> rows, DriverRun run) {
    Interpreted keys = new Interpreted(window.partitionSpec(), window.child(), run);
    List<Accumulator> functions =
        calls.stream()
            .map(
                call ->
                    Accumulator.of(
                        call.function(),
                        Accumulator.Input.VALUES,
                        Catalyst.list(window.child().output()),
                        run))
            .toList();
    Map<Object, List<InternalRow>> partitions = new LinkedHashMap<>();
    rows.forEachOrdered(
        row ->
            partitions
                .computeIfAbsent(Interpreted.keyOf(keys.values(row)), any -> new ArrayList<>())
                .add(run.keep(row)));
    return partitions.values().stream().flatMap(partition -> over(partition, functions));
  }

  private Stream<InternalRow> over(List<InternalRow> partition, List<Accumulator> functions) {
    @Nullable Object[][] results = new Object[partition.size()][calls.size()];
    for (int call = 0; call < calls.size(); call++) {
      Accumulator function = functions.get(call);
      GenericInternalRow state = function.newState();
      boolean isRunning = calls.get(call).isRunning();
      for (int row = 0; row < results.length; row++) {
        function.update(state, partition.get(row));
        results[row][call] = isRunning || row == results.length - 1 ? function.result(state) : null;
      }
      for (int row = 0; !isRunning && row < results.length; row++) {
        results[row][call] = results[results.length - 1][call];
      }
    }
    return IntStream.range(0, results.length)
        .mapToObj(row -> new JoinedRow(partition.get(row), new GenericInternalRow(results[row])));
  }
}
