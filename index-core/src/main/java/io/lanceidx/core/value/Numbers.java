package io.lanceidx.core.value;

import java.math.BigDecimal;

/**
 * A value of a fixed width as one {@code long}, its <em>bits</em>, so that kernels need no object a
 * row. An integer, a date or a time is itself; a decimal is its unscaled value; a float is the bits
 * of its double.
 */
public final class Numbers {
  private static final int MOST_DECIMAL_DIGITS = 18;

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

  /**
   * Maps the bits of a double to a {@code long} with the same order, and back. -0.0 comes just
   * before 0.0, and NaN after infinity.
   */
  public static long sortable(long doubleBits) {
    return doubleBits ^ ((doubleBits >> 63) >>> 1);
  }
}
