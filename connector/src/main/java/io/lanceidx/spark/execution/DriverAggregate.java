package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.AggregateSteps;
import io.lanceidx.spark.compat.Catalyst;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.aggregate.AggregationIterator;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;

/**
 * Spark's hash aggregate with no task. Spark's own code updates, merges and finishes the groups.
 * This only keeps them, since the memory that Spark keeps them in is a task's.
 */
final class DriverAggregate {
  private final AggregationIterator steps;
  private final DriverRun run;
  private final UnsafeRow emptyState;

  /** Spark hashes only keys that are equal if their bytes are. */
  private final Map<UnsafeRow, UnsafeRow> states = new LinkedHashMap<>();

  private DriverAggregate(HashAggregateExec plan, DriverRun run) {
    this.steps = AggregateSteps.of(plan);
    this.run = run;
    List<AttributeReference> fields = Catalyst.list(plan.aggregateBufferAttributes());
    this.emptyState = RowSteps.toUnsafeRows(fields).apply(new GenericInternalRow(fields.size()));
    steps.initializeBuffer(emptyState);
  }

  static Stream<InternalRow> of(HashAggregateExec plan, Stream<InternalRow> rows, DriverRun run) {
    DriverAggregate aggregate = new DriverAggregate(plan, run);
    if (plan.groupingExpressions().isEmpty()) {
      aggregate.stateOf(InternalRow.empty()); // With no keys, even no rows are a group.
    }
    rows.forEach(aggregate::add);
    return aggregate.states.entrySet().stream().map(aggregate::finish);
  }

  private void add(InternalRow row) {
    steps.processRow().apply(stateOf(row), row);
  }

  private UnsafeRow stateOf(InternalRow row) {
    UnsafeRow key = steps.groupingProjection().apply(row);
    UnsafeRow state = states.get(key);
    if (state == null) {
      state = run.keepCopy(emptyState);
      states.put(run.keepCopy(key), state);
    }
    return state;
  }

  private InternalRow finish(Map.Entry<UnsafeRow, UnsafeRow> group) {
    return steps.generateOutput().apply(group.getKey(), group.getValue()).copy();
  }
}
