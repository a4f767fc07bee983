package io.lanceidx.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One value. {@code equals} tells stored values apart, so -0.0 is not 0.0; {@link #compare} is
 * Spark's order, in which they are equal.
 */
public sealed interface Value extends Serializable {
  static Value ofNull() {
    return Null.INSTANCE;
  }

  static Value of(boolean value) {
    return new Int64(value ? 1 : 0);
  }

  static Value of(long value) {
    return new Int64(value);
  }

  static Value of(double value) {
    return new Float64(value);
  }

  static Value of(String value) {
    return new Bytes(value.getBytes(UTF_8));
  }

  /**
   * Spark's order for two non-NULL values of one type: NaN equals NaN and is greatest, -0.0 equals
   * 0.0, and strings go by their UTF-8 bytes.
   */
  static int compare(Value left, Value right) {
    if (left instanceof Int64 a && right instanceof Int64 b) {
      return Long.compare(a.value(), b.value());
    }
    if (left instanceof Bytes a && right instanceof Bytes b) {
      return Arrays.compareUnsigned(a.value(), b.value());
    }
    if (left instanceof Float64 a && right instanceof Float64 b) {
      return a.value() == b.value() ? 0 : Double.compare(a.value(), b.value());
    }
    if (left instanceof Decimal a && right instanceof Decimal b) {
      return a.value().compareTo(b.value());
    }
    throw new IllegalArgumentException("Can't compare " + left + " with " + right);
  }

  /** The order, with NULL before all values. */
  static Comparator<Value> nullFirst(Comparator<Value> order) {
    return (left, right) ->
        left.isNull() || right.isNull()
            ? Boolean.compare(right.isNull(), left.isNull())
            : order.compare(left, right);
  }

  default boolean isNull() {
    return this == Null.INSTANCE;
  }

  /** The one value that stands for all that Spark holds equal to this one. */
  default Value normalized() {
    return this instanceof Float64 number && number.value() == 0 ? of(0.0) : this;
  }

  /** About how much heap this value takes, with the reference to it. */
  default long heapBytes() {
    return this instanceof Bytes bytes ? 48 + bytes.value().length : 32;
  }

  enum Null implements Value {
    INSTANCE;

    @Override
    public String toString() {
      return "NULL";
    }
  }

  /** A boolean (0 or 1), an integer, a date, a timestamp or a duration. */
  record Int64(long value) implements Value {}

  /** A float, which widens exactly, or a double. */
  record Float64(double value) implements Value {}

  record Decimal(BigDecimal value) implements Value {}

  /** A string or a binary. The array is never changed. */
  @SuppressWarnings("ArrayRecordComponent")
  record Bytes(byte[] value) implements Value {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Bytes bytes && Arrays.equals(value, bytes.value);
    }

    @Override
    public int hashCode() {
      return (int) (Hashes.of(value, 0, value.length) >>> Integer.SIZE);
    }

    @Override
    public String toString() {
      return new String(value, UTF_8);
    }
  }

  /** A list's elements or a struct's fields. */
  record Nested(List<Value> elements) implements Value {}
}
