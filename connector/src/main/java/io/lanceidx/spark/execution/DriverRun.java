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
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.unsafe.types.UTF8String;

/** One attempt to answer a plan on the driver, within a budget of time and memory for all of it. */
final class DriverRun {
  /** The driver's time or memory for this work is used up. */
  static final class OverBudget extends CancellationException {
    private static final long serialVersionUID = 1L;
  }

  /** They wait for the end, since a job that takes over counts everything again. */
  private final List<Runnable> reports = new ArrayList<>();

  private long nanosLeft;
  private long bytesLeft;

  /** Gives up, in favour of a job, unless the condition holds. */
  private static void require(boolean condition) {
    if (!condition) {
      throw new OverBudget();
    }
  }

  /** {@code time} is for the scans, and {@code bytes} for their rows and for the groups. */
  DriverRun(Duration time, long bytes) {
    this.nanosLeft = time.toNanos();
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
  Optional<List<InternalRow>> rowsOf(DriverSteps steps) {
    try {
      List<InternalRow> rows = steps.rows().apply(this).toList();
      reports.forEach(Runnable::run);
      return Optional.of(rows);
    } catch (OverBudget tooMuch) {
      return Optional.empty();
    }
  }

  /** All rows of a scan's source. */
  Stream<InternalRow> read(SparkPlan scan, DriverScan source) {
    long deadline = System.nanoTime() + nanosLeft;
    UnsafeProjection unsafe = RowSteps.toUnsafeRows(Catalyst.list(scan.output()));
    List<InternalRow> rows = new ArrayList<>();
    Supplier<ReadMetrics> reading =
        () ->
            source.readHere(
                () -> checkTime(deadline),
                row ->
                    rows.add(
                        row instanceof GenericInternalRow own
                            ? keep(own)
                            : keepCopy(unsafe.apply(row))));
    ReadMetrics metrics =
        JobCancellation.isPossible(scan.sparkContext())
            ? JobCancellation.within(nanosLeft, reading).orElseThrow(OverBudget::new)
            : reading.get();
    nanosLeft = deadline - System.nanoTime();
    reports.add(() -> report(scan, rows.size(), metrics));
    return rows.stream();
  }

  /** A copy of the row, which counts against the budget. */
  UnsafeRow keepCopy(UnsafeRow row) {
    spend(row.getSizeInBytes());
    return row.copy();
  }

  private InternalRow keep(GenericInternalRow scalars) {
    long bytes = (long) scalars.numFields() * MemoryBudget.BOXED_FIELD_BYTES;
    for (Object value : scalars.values()) {
      if (value instanceof UTF8String text) {
        bytes += text.numBytes();
      } else if (value instanceof byte[] binary) {
        bytes += binary.length;
      }
    }
    spend(bytes);
    return scalars;
  }

  private void spend(long rowBytes) {
    bytesLeft -= rowBytes + MemoryBudget.ROW_OVERHEAD_BYTES;
    require(bytesLeft >= 0);
  }

  private static void checkTime(long deadline) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The query was interrupted.");
    }
    require(System.nanoTime() - deadline <= 0);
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
