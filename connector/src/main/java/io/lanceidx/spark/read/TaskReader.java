package io.lanceidx.spark.read;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.spark.options.ReadOptions;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.jspecify.annotations.Nullable;

/** What both readers share: the task's context, its cancellation and its metrics. */
abstract class TaskReader<T> implements PartitionReader<T> {
  final ReadContext context;
  private @Nullable T current;

  TaskReader(TableVersion table, ReadOptions options, Runnable checkCancelled) {
    this.context = new ReadContext(options.engine(), table, checkCancelled);
  }

  /** Spark looks for a kill only between rows, and an aggregate can work long on its first. */
  static Runnable taskCancellation() {
    TaskContext task = TaskContext.get();
    return task == null ? () -> {} : task::killTaskIfInterrupted;
  }

  /** The next item, or null at the end. */
  abstract @Nullable T read();

  @Override
  public final boolean next() {
    current = read();
    return current != null;
  }

  @Override
  public final T get() {
    return requireNonNull(current);
  }

  @Override
  public final CustomTaskMetric[] currentMetricsValues() {
    return ScanMetric.valuesOf(context.metrics());
  }

  @Override
  public void close() {
    context.close();
  }
}
