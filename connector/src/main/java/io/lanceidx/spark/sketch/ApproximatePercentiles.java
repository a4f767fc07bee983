package io.lanceidx.spark.sketch;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.function.LongToDoubleFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile.PercentileDigest;
import org.apache.spark.sql.catalyst.util.QuantileSummaries;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * {@code percentile_approx}, in Spark's own summary and so within its stated error. Spark inserts
 * values into the summary one by one. This sorts many at once, and takes evenly spaced ones.
 *
 * @param function Spark's, which gives the error and the result; its argument is not used
 */
public record ApproximatePercentiles(ApproximatePercentile function, ColumnType type)
    implements MergingSketch {
  @Override
  public State newState() {
    return new Summary(this);
  }

  @Override
  public List<byte[]> merged(List<byte[]> partials) {
    return List.of(function.serialize(digestOf(partials)));
  }

  @Override
  public DataType resultType() {
    return function.dataType();
  }

  @Override
  public @Nullable Object resultOf(List<byte[]> partials) {
    return function.eval(digestOf(partials));
  }

  private PercentileDigest digestOf(List<byte[]> partials) {
    return partials.stream()
        .map(function::deserialize)
        .reduce(function::merge)
        .orElseGet(function::createAggregationBuffer);
  }

  /** The result for values that come with their counts. */
  public @Nullable Object resultOf(SortedMap<Double, Long> counts) {
    long[] ends = counts.values().stream().mapToLong(Long::longValue).toArray();
    Arrays.parallelPrefix(ends, Long::sum);
    List<Double> values = List.copyOf(counts.keySet());
    return function.eval(
        digestOf(
            ends.length == 0 ? 0 : ends[ends.length - 1],
            rank -> {
              int found = Arrays.binarySearch(ends, rank + 1);
              return values.get(found < 0 ? -found - 1 : found);
            }));
  }

  /** As Spark's function sees a value of the argument. */
  public static double doubleOf(Value value) {
    return value instanceof Value.Decimal decimal
        ? decimal.value().doubleValue()
        : value instanceof Value.Int64 whole
            ? (double) whole.value()
            : ((Value.Float64) value).value();
  }

  /**
   * {@code valueAt} takes a rank from 0. Few rows are all kept, and then give the exact result, as
   * they do in Spark.
   */
  private PercentileDigest digestOf(long rows, LongToDoubleFunction valueAt) {
    QuantileSummaries empty = function.createAggregationBuffer().quantileSummaries();
    long step = Math.max(1, (long) (empty.relativeError() * (double) rows));
    List<QuantileSummaries.Stats> kept = new ArrayList<>();
    for (long done = 0, gap = 1; done < rows; done += gap, gap = Math.min(step, rows - done)) {
      kept.add(new QuantileSummaries.Stats(valueAt.applyAsDouble(done + gap - 1), gap, 0));
    }
    return new PercentileDigest(
        new QuantileSummaries(
            empty.compressThreshold(),
            empty.relativeError(),
            kept.toArray(QuantileSummaries.Stats[]::new),
            rows,
            true));
  }

  @Override
  public String toString() {
    return "APPROXIMATE_PERCENTILES";
  }

  private static final class Summary implements State {
    private final ApproximatePercentiles sketch;
    private PercentileDigest digest;
    private long heapBytes;

    Summary(ApproximatePercentiles sketch) {
      this.sketch = sketch;
      this.digest = sketch.function.createAggregationBuffer();
    }

    @Override
    public void addAll(long[] bits, long times) {
      double[] values =
          Arrays.stream(bits)
              .mapToDouble(number -> doubleOf(Numbers.fromBits(number, sketch.type)))
              .toArray();
      Arrays.sort(values);
      digest =
          sketch.function.merge(
              digest,
              sketch.digestOf(
                  Math.multiplyExact(times, values.length), rank -> values[(int) (rank / times)]));
      heapBytes = 48L * digest.quantileSummaries().sampled().length;
    }

    @Override
    public long heapBytes() {
      return heapBytes;
    }

    @Override
    public byte[] toBytes() {
      return sketch.function.serialize(digest);
    }
  }
}
