package io.lanceidx.core.value;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;

/**
 * A value of a fixed width as one {@code long}, its <em>bits</em>, so that kernels need no object a
 * row. An integer, a date or a time is itself; a decimal is its unscaled value; a float is the bits
 * of its double.
 */
public final class Numbers {
  public static final int MOST_DECIMAL_DIGITS = 18;

  private Numbers() {}

  public static boolean fitBits(ColumnType type) {
    return type instanceof ColumnType.Decimal decimal
        ? decimal.precision() <= MOST_DECIMAL_DIGITS
        : type.isOrdered() && type != ColumnType.Scalar.STRING && type != ColumnType.Scalar.BINARY;
  }

  /**
   * Whether the type's values are whole numbers, and so their own bits: integers, dates and times.
   */
  public static boolean areWhole(ColumnType type) {
    return type instanceof ColumnType.Scalar && fitBits(type) && !type.isFloating();
  }

  /** The greatest value of a type whose values are whole numbers. */
  public static long greatestOf(ColumnType type) {
    return Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * type.estimatedWidth());
  }

  /** Not for NULL. */
  public static long toBits(Value value) {
    if (value instanceof Value.Float64 number) {
      return Double.doubleToLongBits(number.value());
    }
    return value instanceof Value.Decimal decimal
        ? decimal.value().unscaledValue().longValue()
        : ((Value.Int64) value).value();
  }

  public static Value fromBits(long bits, ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return new Value.Decimal(BigDecimal.valueOf(bits, decimal.scale()));
    }
    return type.isFloating() ? Value.of(Double.longBitsToDouble(bits)) : Value.of(bits);
  }

  public static ColumnValues toColumn(long[] bits, BitSet nulls, ColumnType type) {
    if (type == ColumnType.Scalar.DOUBLE) {
      double[] doubles = new double[bits.length];
      Arrays.setAll(doubles, row -> Double.longBitsToDouble(bits[row]));
      return new ColumnValues.Doubles(nulls, doubles);
    }
    if (type == ColumnType.Scalar.FLOAT) {
      float[] floats = new float[bits.length];
      for (int row = 0; row < bits.length; row++) {
        floats[row] = (float) Double.longBitsToDouble(bits[row]);
      }
      return new ColumnValues.Floats(nulls, floats);
    }
    ColumnValues.Longs longs = new ColumnValues.Longs(nulls, bits);
    return type instanceof ColumnType.Decimal decimal
        ? new ColumnValues.Scaled(longs, decimal.scale())
        : longs;
  }

  /**
   * Maps the bits of a double to a {@code long} with the same order, and back. -0.0 comes just
   * before 0.0, and NaN after infinity.
   */
  public static long sortable(long doubleBits) {
    return doubleBits ^ ((doubleBits >> 63) >>> 1);
  }

  /** The same, but -0.0 is 0.0, as in Spark's comparisons. */
  public static long rank(long doubleBits) {
    return sortable(doubleBits == Long.MIN_VALUE ? 0 : doubleBits);
  }
}
