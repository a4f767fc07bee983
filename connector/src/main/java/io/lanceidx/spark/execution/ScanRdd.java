package io.lanceidx.spark.execution;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.read.LanceScan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import scala.reflect.ClassTag$;

/** Runs the readers of a scan that was planned too late for Spark's own scan node. */
final class ScanRdd extends RDD<InternalRow> {
  static final String ROWS_METRIC = "numOutputRows";
  private static final long serialVersionUID = 1L;

  private record Part(int index, InputPartition input) implements Partition {}

  private final transient InputPartition[] inputs;
  private final PartitionReaderFactory readers;
  private final StructType schema;
  private final scala.collection.immutable.Map<String, SQLMetric> metrics;

  ScanRdd(
      SparkContext spark,
      LanceScan scan,
      scala.collection.immutable.Map<String, SQLMetric> metrics) {
    super(
        spark, Catalyst.seq(List.<Dependency<?>>of()), ClassTag$.MODULE$.apply(InternalRow.class));
    this.inputs = scan.planInputPartitions();
    this.readers = scan.createReaderFactory();
    this.schema = scan.readSchema();
    this.metrics = metrics;
  }

  /** Those that Spark's own node has for a scan. */
  static scala.collection.immutable.Map<String, SQLMetric> newMetrics(SparkContext spark) {
    var metrics =
        Catalyst.with(
            scala.collection.immutable.Map$.MODULE$.<String, SQLMetric>empty(),
            ROWS_METRIC,
            SQLMetrics.createMetric(spark, "number of output rows"));
    for (Counter counter : Counter.values()) {
      metrics =
          Catalyst.with(
              metrics, counter.key(), SQLMetrics.createMetric(spark, counter.description()));
    }
    return metrics;
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, inputs.length)
        .mapToObj(at -> new Part(at, inputs[at]))
        .toArray(Partition[]::new);
  }

  @Override
  public scala.collection.immutable.List<String> getPreferredLocations(Partition part) {
    return Catalyst.seq(List.of(((Part) part).input().preferredLocations()));
  }

  @Override
  public scala.collection.Iterator<InternalRow> compute(Partition part, TaskContext task) {
    PartitionReader<InternalRow> reader = readers.createReader(((Part) part).input());
    task.addTaskCompletionListener((TaskCompletionListener) ended -> finish(reader));
    UnsafeProjection unsafe = UnsafeProjection.create(schema);
    SQLMetric rows = metrics.apply(ROWS_METRIC);
    return Catalyst.iterator(
        Stream.generate(() -> next(reader))
            .takeWhile(Optional::isPresent)
            .<InternalRow>map(
                row -> {
                  rows.add(1);
                  return unsafe.apply(row.orElseThrow());
                })
            .iterator());
  }

  private static Optional<InternalRow> next(PartitionReader<InternalRow> reader) {
    try {
      return reader.next() ? Optional.of(reader.get()) : Optional.empty();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private void finish(PartitionReader<InternalRow> reader) {
    try (reader) {
      for (CustomTaskMetric count : reader.currentMetricsValues()) {
        metrics.apply(count.name()).add(count.value());
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
