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
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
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
 *
 * @param results the new columns, bound to the results of the calls
 */
record DriverWindow(WindowExec window, List<Call> calls, List<Expression> results) {
  record Call(DeclarativeAggregate function, boolean isRunning) {}

  static Optional<DriverWindow> of(SparkPlan plan) {
    if (!(plan instanceof WindowExec window)
        || !window.partitionSpec().forall(Interpreted::isKey)) {
      return Optional.empty();
    }
    List<WindowExpression> functions = new ArrayList<>();
    List<Expression> results =
        Catalyst.list(window.windowExpression()).stream()
            .map(
                column ->
                    Catalyst.replace(
                        (Expression) column,
                        part ->
                            part instanceof WindowExpression over && functions.add(over)
                                ? Optional.of(
                                    new BoundReference(functions.size() - 1, over.dataType(), true))
                                : Optional.empty()))
            .toList();
    List<Call> calls = functions.stream().flatMap(over -> callOf(over).stream()).toList();
    return Optional.of(new DriverWindow(window, calls, results))
        .filter(
            any ->
                calls.size() == functions.size()
                    && results.stream().allMatch(result -> result.references().isEmpty()));
  }

  private static Optional<Call> callOf(WindowExpression over) {
    if (!(over.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame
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
    return Stream.of(
            Catalyst.list(window.partitionSpec()),
            calls.stream()
                .<Expression>map(Call::function)
                .flatMap(function -> Catalyst.list(function.children()).stream())
                .toList(),
            results)
        .flatMap(List::stream)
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
    Interpreted columns = new Interpreted(results, List.of(), run);
    return partitions.values().stream().flatMap(partition -> over(partition, functions, columns));
  }

  private Stream<InternalRow> over(
      List<InternalRow> partition, List<Accumulator> functions, Interpreted columns) {
    @Nullable Object[][] values = new Object[partition.size()][calls.size()];
    for (int call = 0; call < calls.size(); call++) {
      Accumulator function = functions.get(call);
      GenericInternalRow state = function.newState();
      boolean isRunning = calls.get(call).isRunning();
      for (int row = 0; row < values.length; row++) {
        function.update(state, partition.get(row));
        values[row][call] = isRunning || row == values.length - 1 ? function.result(state) : null;
      }
      for (int row = 0; !isRunning && row < values.length; row++) {
        values[row][call] = values[values.length - 1][call];
      }
    }
    return IntStream.range(0, values.length)
        .mapToObj(
            row ->
                new JoinedRow(
                    partition.get(row), columns.apply(new GenericInternalRow(values[row]))));
  }
}
