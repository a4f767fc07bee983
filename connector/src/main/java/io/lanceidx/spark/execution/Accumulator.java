package io.lanceidx.spark.execution;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.V2Aggregator;
import org.jspecify.annotations.Nullable;

/**
 * One of Spark's aggregate functions on the driver. Its own expressions or methods start, update
 * and finish a state.
 */
sealed interface Accumulator {
  /** What its rows are. */
  enum Input {
    VALUES,
    PARTIAL_STATES
  }

  GenericInternalRow newState();

  void update(GenericInternalRow state, InternalRow row);

  @Nullable Object result(GenericInternalRow state);

  /** Only a function of expressions can take or give partial states. */
  static Accumulator of(
      AggregateFunction function, Input input, List<Attribute> columns, DriverRun run) {
    if (!(function instanceof DeclarativeAggregate declared)) {
      return new ByMethods(
          ((ImperativeAggregate) new Interpreted(List.of(function), columns, run).bound().get(0))
              .withNewMutableAggBufferOffset(0),
          run);
    }
    List<Attribute> state = List.copyOf(Catalyst.list(function.aggBufferAttributes()));
    return new ByExpressions(
        new Interpreted(Catalyst.list(declared.initialValues()), List.of(), run),
        new Interpreted(
            Catalyst.list(
                input == Input.VALUES ? declared.updateExpressions() : declared.mergeExpressions()),
            Stream.concat(state.stream(), columns.stream()).toList(),
            run),
        new Interpreted(List.of(declared.evaluateExpression()), state, run),
        new JoinedRow());
  }

  /** Whether it is one of Spark's own or of ours. A user's function expects a task. */
  static boolean isBuiltIn(AggregateFunction function) {
    return function instanceof V2Aggregator<?, ?> custom
        ? custom.aggrFunc().getClass().getName().startsWith("io.lanceidx.")
        : function.getClass().getName().startsWith(Expression.class.getPackageName());
  }

  record ByExpressions(Interpreted start, Interpreted step, Interpreted finish, JoinedRow both)
      implements Accumulator {
    @Override
    public GenericInternalRow newState() {
      return new GenericInternalRow(start.values(InternalRow.empty()));
    }

    @Override
    public void update(GenericInternalRow state, InternalRow row) {
      System.arraycopy(
          step.values(both.apply(state, row)), 0, state.values(), 0, state.numFields());
    }

    @Override
    public @Nullable Object result(GenericInternalRow state) {
      return finish.values(state)[0];
    }
  }

  record ByMethods(ImperativeAggregate function, DriverRun run) implements Accumulator {
    @Override
    public GenericInternalRow newState() {
      GenericInternalRow state = new GenericInternalRow(function.aggBufferAttributes().size());
      function.initialize(state);
      return state;
    }

    @Override
    public void update(GenericInternalRow state, InternalRow row) {
      run.spend(MemoryBudget.BOXED_FIELD_BYTES); // It may keep every value, as a percentile does.
      function.update(state, row);
    }

    @Override
    public @Nullable Object result(GenericInternalRow state) {
      return function.eval(state);
    }
  }
}
