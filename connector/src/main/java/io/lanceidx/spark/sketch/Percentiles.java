package io.lanceidx.spark.sketch;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Exact percentiles of doubles. Its state is all of them, at eight bytes each, where Spark's has
 * two objects for each.
 *
 * @param inArray whether the result is an array, even of one
 */
public record Percentiles(List<Double> shares, boolean inArray) implements MergingSketch {
  @Override
  public State newState() {
    return new Values();
  }

  @Override
  public List<byte[]> merged(List<byte[]> partials) {
    return partials;
  }

  @Override
  public DataType resultType() {
    return inArray ? DataTypes.createArrayType(DataTypes.DoubleType, false) : DataTypes.DoubleType;
  }

  @Override
  public @Nullable Object resultOf(List<byte[]> partials) {
    double[] values =
        new double
            [Math.toIntExact(
                partials.stream().mapToLong(bytes -> bytes.length / Double.BYTES).sum())];
    DoubleBuffer all = DoubleBuffer.wrap(values);
    partials.forEach(bytes -> all.put(ByteBuffer.wrap(bytes).asDoubleBuffer()));
    if (values.length == 0) {
      return null;
    }
    Arrays.sort(values);
    Object[] results =
        shares.stream().map(share -> at(share * (values.length - 1), values)).toArray();
    return inArray ? new GenericArrayData(results) : results[0];
  }

  /** Between two values it interpolates, as Spark does. */
  private static double at(double position, double[] sorted) {
    int lower = (int) Math.floor(position);
    int higher = (int) Math.ceil(position);
    return lower == higher || sorted[lower] == sorted[higher]
        ? sorted[lower]
        : (higher - position) * sorted[higher - 1] + (position - lower) * sorted[higher];
  }

  @Override
  public String toString() {
    return "PERCENTILES";
  }

  private static final class Values implements State {
    private final List<long[]> parts = new ArrayList<>();
    private int count;

    @Override
    public void addAll(long[] bits, long times) {
      parts.addAll(Collections.nCopies(Math.toIntExact(times), bits));
      count = Math.toIntExact(count + bits.length * times);
    }

    @Override
    public long heapBytes() {
      return (long) Long.BYTES * count + 32L * parts.size();
    }

    @Override
    public byte[] toBytes() {
      ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(count, Long.BYTES));
      LongBuffer longs = bytes.asLongBuffer();
      parts.forEach(longs::put);
      return bytes.array();
    }
  }
}
