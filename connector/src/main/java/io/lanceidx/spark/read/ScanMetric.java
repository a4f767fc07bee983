package io.lanceidx.spark.read;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import java.util.Arrays;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** One of the readers' counters, as the Spark UI shows it. */
public final class ScanMetric extends CustomSumMetric {
  private record TaskValue(String name, long value) implements CustomTaskMetric {}

  private static final Counter[] COUNTERS = Counter.values();

  private final Counter counter;

  /** The UI makes one by reflection, only to add up task values. */
  public ScanMetric() {
    this(Counter.ROWS_SCANNED);
  }

  private ScanMetric(Counter counter) {
    this.counter = counter;
  }

  static CustomMetric[] all() {
    return Arrays.stream(COUNTERS).map(ScanMetric::new).toArray(CustomMetric[]::new);
  }

  static CustomTaskMetric[] valuesOf(ReadMetrics metrics) {
    CustomTaskMetric[] values = new CustomTaskMetric[COUNTERS.length];
    Arrays.setAll(values, i -> new TaskValue(COUNTERS[i].key(), metrics.get(COUNTERS[i])));
    return values;
  }

  @Override
  public String name() {
    return counter.key();
  }

  @Override
  public String description() {
    return counter.description();
  }
}
