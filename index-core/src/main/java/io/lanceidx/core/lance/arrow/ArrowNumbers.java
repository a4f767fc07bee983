package io.lanceidx.core.lance.arrow;

import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** The fixed-width part of {@link ArrowValues}. */
public final class ArrowNumbers {
  private static final ArrowType.Int INT32 = new ArrowType.Int(32, true);
  private static final ArrowType.Int INT64 = new ArrowType.Int(64, true);
  private static final long MILLIS_PER_DAY = 86_400_000;

  private ArrowNumbers() {}

  /** {@code data} starts at the first of the {@code size} values. */
  public static ColumnValues of(ArrowType type, ArrowBuf data, int size, BitSet nulls) {
    if (type instanceof ArrowType.Int integer) {
      return integer.getBitWidth() == Long.SIZE && !integer.getIsSigned()
          ? unsignedLongs(integers(data, size, INT64), nulls)
          : new ColumnValues.Longs(nulls, integers(data, size, integer));
    }
    if (type instanceof ArrowType.FloatingPoint floating) {
      return floats(floating, data, size, nulls);
    }
    if (type instanceof ArrowType.Decimal decimal) {
      return decimals(decimal, data, size, nulls);
    }
    if (type instanceof ArrowType.Date date) {
      return date.getUnit() == DateUnit.DAY
          ? new ColumnValues.Longs(nulls, integers(data, size, INT32))
          : rescaled(data, size, nulls, millis -> Math.floorDiv(millis, MILLIS_PER_DAY));
    }
    if (type instanceof ArrowType.Timestamp timestamp) {
      return micros(timestamp.getUnit(), data, size, nulls);
    }
    return micros(((ArrowType.Duration) type).getUnit(), data, size, nulls);
  }

  public static ColumnValues booleans(BitSet truths, int size, BitSet nulls) {
    long[] values = new long[size];
    Arrays.setAll(values, row -> truths.get(row) ? 1 : 0);
    return new ColumnValues.Longs(nulls, values);
  }

  /** The buffer from its {@code first}th value on. */
  public static ArrowBuf from(ArrowBuf buffer, int first, int byteWidth) {
    long skipped = (long) first * byteWidth;
    return first == 0 ? buffer : buffer.slice(skipped, buffer.capacity() - skipped);
  }

  public static ByteBuffer view(ArrowBuf buffer, int count, int byteWidth) {
    return buffer.nioBuffer(0, Math.multiplyExact(count, byteWidth)).order(ByteOrder.LITTLE_ENDIAN);
  }

  public static BitSet bits(ArrowBuf buffer, int first, int size) {
    int skipped = first % Byte.SIZE;
    return BitSet.valueOf(
            view(from(buffer, first / Byte.SIZE, 1), (skipped + size + 7) / Byte.SIZE, 1))
        .get(skipped, skipped + size);
  }

  public static long[] integers(ArrowBuf data, int size, ArrowType.Int type) {
    ByteBuffer buffer = view(data, size, type.getBitWidth() / 8);
    long mask = type.getIsSigned() ? -1 : -1L >>> (Long.SIZE - type.getBitWidth());
    long[] values = new long[size];
    switch (type.getBitWidth()) {
      case Byte.SIZE -> Arrays.setAll(values, row -> buffer.get(row) & mask);
      case Short.SIZE -> Arrays.setAll(values, row -> buffer.getShort(2 * row) & mask);
      case Integer.SIZE -> {
        for (int row = 0; row < size; row++) {
          values[row] = buffer.getInt(4 * row) & mask;
        }
      }
      default -> buffer.asLongBuffer().get(values);
    }
    return values;
  }

  private static ColumnValues unsignedLongs(long[] bits, BitSet nulls) {
    Value[] values = new Value[bits.length];
    Arrays.setAll(
        values,
        row ->
            new Value.Decimal(
                bits[row] >= 0
                    ? BigDecimal.valueOf(bits[row])
                    : new BigDecimal(Long.toUnsignedString(bits[row]))));
    return new ColumnValues.Listed(nulls, values);
  }

  private static ColumnValues floats(
      ArrowType.FloatingPoint type, ArrowBuf data, int size, BitSet nulls) {
    return switch (type.getPrecision()) {
      case HALF -> {
        ByteBuffer halves = view(data, size, Short.BYTES);
        float[] values = new float[size];
        for (int row = 0; row < size; row++) {
          values[row] = widen(halves.getShort(2 * row));
        }
        yield new ColumnValues.Floats(nulls, values);
      }
      case SINGLE -> {
        float[] values = new float[size];
        view(data, size, Float.BYTES).asFloatBuffer().get(values);
        yield new ColumnValues.Floats(nulls, values);
      }
      case DOUBLE -> {
        double[] values = new double[size];
        view(data, size, Double.BYTES).asDoubleBuffer().get(values);
        yield new ColumnValues.Doubles(nulls, values);
      }
    };
  }

  /** IEEE 754 binary16, which neither Java 17 nor Spark 3.5's Arrow can read. */
  private static float widen(short half) {
    int exponent = (half >> 10) & 0x1f;
    int fraction = half & 0x3ff;
    float magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1f -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (0x400 | fraction), exponent - 25);
        };
    return half < 0 ? -magnitude : magnitude;
  }

  private static ColumnValues decimals(
      ArrowType.Decimal type, ArrowBuf data, int size, BitSet nulls) {
    int width = type.getBitWidth() / 8;
    ByteBuffer buffer = view(data, size, width);
    if (type.getPrecision() <= Numbers.MOST_DECIMAL_DIGITS && width >= Long.BYTES) {
      long[] unscaled = new long[size];
      for (int row = 0; row < size; row++) {
        unscaled[row] = buffer.getLong(row * width);
      }
      return new ColumnValues.Scaled(new ColumnValues.Longs(nulls, unscaled), type.getScale());
    }
    Value[] values = new Value[size];
    byte[] bigEndian = new byte[width];
    for (int row = 0; row < size; row++) {
      for (int i = 0; i < width; i++) {
        bigEndian[i] = buffer.get((row + 1) * width - 1 - i);
      }
      values[row] = new Value.Decimal(new BigDecimal(new BigInteger(bigEndian), type.getScale()));
    }
    return new ColumnValues.Listed(nulls, values);
  }

  private static ColumnValues micros(
      org.apache.arrow.vector.types.TimeUnit unit, ArrowBuf data, int size, BitSet nulls) {
    return switch (unit) {
      case SECOND -> rescaled(data, size, nulls, time -> Math.multiplyExact(time, 1_000_000));
      case MILLISECOND -> rescaled(data, size, nulls, time -> Math.multiplyExact(time, 1_000));
      case MICROSECOND -> new ColumnValues.Longs(nulls, integers(data, size, INT64));
      case NANOSECOND -> rescaled(data, size, nulls, time -> Math.floorDiv(time, 1_000));
    };
  }

  private static ColumnValues rescaled(
      ArrowBuf data, int size, BitSet nulls, LongUnaryOperator scale) {
    long[] values = integers(data, size, INT64);
    Arrays.setAll(values, row -> nulls.get(row) ? 0 : scale.applyAsLong(values[row]));
    return new ColumnValues.Longs(nulls, values);
  }
}
