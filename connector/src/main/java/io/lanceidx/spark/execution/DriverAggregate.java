package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.jspecify.annotations.Nullable;

/**
 * Spark's aggregate with no task. Groups come out in the order of their first rows.
 *
 * @param first takes the rows
 * @param last gives the result: the same node, or the final step above a partial one, since one
 *     thread needs only one table for both
 */
record DriverAggregate(BaseAggregateExec first, BaseAggregateExec last) {
  @SuppressWarnings("ArrayRecordComponent")
  private record Group(@Nullable Object[] keys, GenericInternalRow[] states) {}

  static Optional<DriverAggregate> of(SparkPlan plan) {
    if (!isPlain(plan)) {
      return Optional.empty();
    }
    BaseAggregateExec last = (BaseAggregateExec) plan;
    SparkPlan below = last.child();
    while (RowSteps.passesRowsOn(below) || below instanceof SortExec) {
      below = below.children().head();
    }
    boolean pairs =
        isPlain(below)
            && finishes(last, (BaseAggregateExec) below)
            && (plan.outputOrdering().isEmpty() || below.outputOrdering().nonEmpty());
    DriverAggregate aggregate = new DriverAggregate(pairs ? (BaseAggregateExec) below : last, last);
    return Optional.of(aggregate)
        .filter(
            any ->
                aggregate
                        .first
                        .groupingExpressions()
                        .forall(key -> Interpreted.isKey((Expression) key))
                    && aggregate.calls().stream()
                        .map(AggregateExpression::aggregateFunction)
                        .allMatch(
                            function ->
                                Accumulator.isBuiltIn(function)
                                    && (function instanceof DeclarativeAggregate
                                        || pairs
                                        || last.aggregateExpressions()
                                            .forall(call -> call.mode() == Complete$.MODULE$))));
  }

  private static boolean isPlain(SparkPlan plan) {
    return plan instanceof HashAggregateExec
        || plan instanceof ObjectHashAggregateExec
        || plan instanceof SortAggregateExec;
  }

  private static boolean finishes(BaseAggregateExec last, BaseAggregateExec first) {
    return last.requiredChildDistributionExpressions().isDefined()
        && first.requiredChildDistributionExpressions().isEmpty()
        && last.aggregateExpressions().forall(call -> call.mode() == Final$.MODULE$)
        && first.aggregateExpressions().forall(call -> call.mode() == Partial$.MODULE$)
        && idsOf(last).equals(idsOf(first));
  }

  private static List<ExprId> idsOf(BaseAggregateExec node) {
    return Stream.concat(
            Catalyst.list(node.groupingExpressions()).stream().map(NamedExpression::exprId),
            Catalyst.list(node.aggregateExpressions()).stream().map(AggregateExpression::resultId))
        .toList();
  }

  private List<AggregateExpression> calls() {
    return Catalyst.list(first.aggregateExpressions());
  }

  Stream<InternalRow> over(Stream<InternalRow> rows, DriverRun run) {
    List<Attribute> columns = Catalyst.list(first.inputAttributes());
    Interpreted keys = new Interpreted(Catalyst.list(first.groupingExpressions()), columns, run);
    Accumulator[] functions =
        calls().stream()
            .map(
                call ->
                    Accumulator.of(
                        call.aggregateFunction(),
                        merges(call) ? Accumulator.Input.PARTIAL_STATES : Accumulator.Input.VALUES,
                        columns,
                        run))
            .toArray(Accumulator[]::new);
    Interpreted[] filters =
        calls().stream()
            .map(
                call ->
                    new Interpreted(
                        merges(call) ? List.of() : Catalyst.list(call.filter().toList()),
                        columns,
                        run))
            .toArray(Interpreted[]::new);
    Map<Object, Group> groups = new LinkedHashMap<>();
    if (first.groupingExpressions().isEmpty()) {
      // With no keys, even no rows are a group.
      groups.put(Interpreted.keyOf(new Object[0]), newGroup(new Object[0], functions, run));
    }
    rows.forEach(
        row -> {
          run.checkTime();
          @Nullable Object[] values = keys.values(row);
          GenericInternalRow[] states =
              groups
                  .computeIfAbsent(
                      Interpreted.keyOf(values), any -> newGroup(values, functions, run))
                  .states();
          for (int call = 0; call < states.length; call++) {
            if (filters[call].allHold(row)) {
              functions[call].update(states[call], row);
            }
          }
        });
    return groups.values().stream().map(finisher(functions, run));
  }

  private static boolean merges(AggregateExpression call) {
    return call.mode() == Final$.MODULE$ || call.mode() == PartialMerge$.MODULE$;
  }

  private static Group newGroup(@Nullable Object[] keys, Accumulator[] functions, DriverRun run) {
    GenericInternalRow[] states = new GenericInternalRow[functions.length];
    Arrays.setAll(states, call -> run.keep(functions[call].newState()));
    run.keep(new GenericInternalRow(keys));
    return new Group(keys, states);
  }

  private Function<Group, InternalRow> finisher(Accumulator[] functions, DriverRun run) {
    if (last.aggregateExpressions()
        .exists(call -> call.mode() == Partial$.MODULE$ || call.mode() == PartialMerge$.MODULE$)) {
      return group ->
          new GenericInternalRow(
              Stream.concat(
                      Arrays.stream(group.keys()),
                      Arrays.stream(group.states()).flatMap(state -> Arrays.stream(state.values())))
                  .toArray());
    }
    List<Attribute> fields =
        Stream.concat(
                Catalyst.list(last.groupingExpressions()).stream()
                    .map(NamedExpression::toAttribute),
                Catalyst.list(last.aggregateAttributes()).stream())
            .toList();
    Interpreted results = new Interpreted(Catalyst.list(last.resultExpressions()), fields, run);
    return group -> {
      @Nullable Object[] values =
          Arrays.copyOf(group.keys(), group.keys().length + functions.length);
      for (int call = 0; call < functions.length; call++) {
        values[group.keys().length + call] = functions[call].result(group.states()[call]);
      }
      return results.apply(new GenericInternalRow(values));
    };
  }
}
