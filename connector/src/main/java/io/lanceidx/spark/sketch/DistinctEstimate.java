package io.lanceidx.spark.sketch;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.HyperLogLogPlusPlusHelper;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** {@code approx_count_distinct}, by Spark's own code, and so with Spark's result. */
public record DistinctEstimate(double deviation, ColumnType type) implements MergingSketch {
  @Override
  public State newState() {
    return new Registers(this);
  }

  @Override
  public List<byte[]> merged(List<byte[]> partials) {
    return List.of(registersOf(partials).toBytes());
  }

  @Override
  public DataType resultType() {
    return DataTypes.LongType;
  }

  @Override
  public Long resultOf(List<byte[]> partials) {
    Registers all = registersOf(partials);
    return all.helper.query(all.words, 0);
  }

  private Registers registersOf(List<byte[]> partials) {
    Registers all = new Registers(this);
    for (byte[] partial : partials) {
      UnsafeRow words = new UnsafeRow(all.words.numFields());
      words.pointTo(partial, partial.length);
      all.helper.merge(all.words, words, 0, 0);
    }
    return all;
  }

  @Override
  public String toString() {
    return "DISTINCT_ESTIMATE";
  }

  private static final class Registers implements State {
    private final HyperLogLogPlusPlusHelper helper;
    private final ColumnType type;
    private final DataType sparkType;
    private final UnsafeRow words;

    Registers(DistinctEstimate sketch) {
      this.helper = new HyperLogLogPlusPlusHelper(sketch.deviation);
      this.type = sketch.type;
      this.sparkType = SparkTypes.of(type);
      this.words =
          UnsafeRow.createFromByteArray(
              UnsafeRow.calculateBitSetWidthInBytes(helper.numWords())
                  + helper.numWords() * Long.BYTES,
              helper.numWords());
    }

    @Override
    public void addAll(long[] bits, long times) {
      for (long number : bits) {
        add(Numbers.fromBits(number, type), times);
      }
    }

    @Override
    public void add(Value value, long rows) {
      helper.update(words, 0, SparkValues.toCatalyst(value, type), sparkType);
    }

    @Override
    public long heapBytes() {
      return 128L + words.getSizeInBytes();
    }

    @Override
    public byte[] toBytes() {
      return words.getBytes();
    }
  }
}
