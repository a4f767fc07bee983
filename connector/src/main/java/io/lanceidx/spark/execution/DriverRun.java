package io.lanceidx.spark.execution;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.cost.TaskCosts;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.JobCancellation;
import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.read.DriverScan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SizeEstimator;
import org.jspecify.annotations.Nullable;

/** One attempt to answer a plan on the driver, within a budget of time and memory for all of it. */
final class DriverRun {
  private static final int ROWS_PER_CHECK = 1024;

  /** The driver's time or memory for this work is used up. */
  static final class OverBudget extends CancellationException {
    private static final long serialVersionUID = 1L;
  }

  /** They wait for the end, since a job that takes over counts everything again. */
  private final List<Runnable> reports = new ArrayList<>();

  private volatile long deadline;
  private long bytesLeft;
  private int steps;

  /** {@code bytes} are for the rows that its scans give and its steps hold. */
  DriverRun(Duration time, long bytes) {
    this.deadline = System.nanoTime() + time.toNanos();
    this.bytesLeft = bytes;
  }

  /** The plan's rows. Empty if it should be a job, from the start or after all. */
  static Optional<List<InternalRow>> of(SparkPlan plan) {
    long bytes = MemoryBudget.of(Engine.ofJvm().cache()).mostCompleteBytes();
    boolean cancellable = JobCancellation.isPossible(plan.sparkContext());
    return PrivateApi.DRIVER_STEPS
        .attempt(
            () ->
                DriverSteps.of(plan)
                    .flatMap(
                        steps ->
                            new DriverRun(
                                    cancellable
                                        ? steps.work().timeWhileCancellable()
                                        : TaskCosts.DRIVER_BUDGET,
                                    bytes)
                                .rowsOf(steps)))
        .flatMap(rows -> rows);
  }

  /** Empty if the work outruns the budget. */
  Optional<List<InternalRow>> rowsOf(DriverSteps plan) {
    try {
      List<InternalRow> rows = plan.rows().apply(this).map(this::keep).toList();
      reports.forEach(Runnable::run);
      return Optional.of(rows);
    } catch (OverBudget tooMuch) {
      return Optional.empty();
    }
  }

  /** All rows of a scan's source. */
  Stream<InternalRow> read(SparkPlan scan, DriverScan source) {
    DataType[] types =
        Catalyst.list(scan.output()).stream().map(Attribute::dataType).toArray(DataType[]::new);
    List<InternalRow> rows = new ArrayList<>();
    Supplier<ReadMetrics> reading =
        () -> source.readHere(this::checkDeadline, row -> rows.add(keep(copyOf(row, types))));
    ReadMetrics metrics =
        JobCancellation.isPossible(scan.sparkContext())
            ? JobCancellation.within(deadline - System.nanoTime(), reading)
                .orElseThrow(OverBudget::new)
            : reading.get();
    reports.add(() -> report(scan, rows.size(), metrics));
    return rows.stream();
  }

  private GenericInternalRow copyOf(InternalRow row, DataType[] types) {
    if (row instanceof GenericInternalRow own) {
      Arrays.stream(own.values()).forEach(this::made);
      return own;
    }
    GenericInternalRow copy = new GenericInternalRow(types.length);
    for (int field = 0; field < types.length; field++) {
      copy.update(
          field,
          row.isNullAt(field) ? null : made(InternalRow.copyValue(row.get(field, types[field]))));
    }
    return copy;
  }

  /** For work that has a budget of its own, or is a job. */
  <T> T waitFor(Supplier<T> work) {
    long left = deadline - System.nanoTime();
    T result = work.get();
    deadline = System.nanoTime() + left;
    return result;
  }

  Expression resultOf(org.apache.spark.sql.execution.ScalarSubquery subquery) {
    return waitFor(
        () -> {
          subquery.updateResult();
          return new Literal(subquery.eval(InternalRow.empty()), subquery.dataType());
        });
  }

  /** Counts a row that a step holds against the budget. */
  <R extends InternalRow> R keep(R row) {
    spend(
        MemoryBudget.ROW_OVERHEAD_BYTES + (long) row.numFields() * MemoryBudget.BOXED_FIELD_BYTES);
    return row;
  }

  /** Counts the bytes of a new value against the budget, once for all rows that will share it. */
  @Nullable Object made(@Nullable Object value) {
    if (value instanceof UTF8String text) {
      spend(text.numBytes());
    } else if (value instanceof byte[] binary) {
      spend(binary.length);
    } else if (value instanceof ArrayData
        || value instanceof MapData
        || value instanceof InternalRow) {
      spend(SizeEstimator.estimate(value));
    }
    return value;
  }

  void spend(long bytes) {
    bytesLeft -= bytes;
    if (bytesLeft < 0) {
      throw new OverBudget();
    }
  }

  /** For each row of a step. */
  void checkTime() {
    if (++steps % ROWS_PER_CHECK == 0) {
      checkDeadline();
    }
  }

  private void checkDeadline() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The query was interrupted.");
    }
    if (System.nanoTime() - deadline > 0) {
      throw new OverBudget();
    }
  }

  /** The scan's node shows the metrics, as it would after a task. */
  private static void report(SparkPlan scan, long rows, ReadMetrics metrics) {
    List<SQLMetric> changed = new ArrayList<>(List.of(add(scan, ScanRdd.ROWS_METRIC, rows)));
    for (Counter counter : Counter.values()) {
      changed.add(add(scan, counter.key(), metrics.get(counter)));
    }
    SparkContext spark = scan.sparkContext();
    SQLMetrics.postDriverMetricUpdates(
        spark, spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), Catalyst.seq(changed));
  }

  private static SQLMetric add(SparkPlan scan, String name, long count) {
    SQLMetric metric = scan.metrics().apply(name);
    metric.add(count);
    return metric;
  }
}
