package io.lanceidx.core.value;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Numbers the distinct values of one type from 1, in the order in which they are added. Values that
 * Spark holds equal share a number. It takes no NULL. Once filled, any number of threads may read
 * it.
 */
public final class ValueIndex implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * By number: an integer itself, or the hash of another value. Integers so need no object each.
   */
  private long[] codes = new long[8];

  /** By number less one. Empty if the values are integers. */
  private final List<Value> others = new ArrayList<>();

  /** Open addressing: a value's number, or 0. */
  private int[] table = new int[16];

  private int size;

  public int size() {
    return size;
  }

  /** The value's number, which is {@link #size} if it is new. */
  public int add(Value value) {
    long code = codeOf(value);
    int at = placeOf(code, value);
    if (table[at] != 0) {
      return table[at];
    }
    table[at] = ++size;
    codes[size] = code;
    if (!(value instanceof Value.Int64)) {
      others.add(value);
    }
    if (size + 1 == codes.length) {
      grow();
    }
    return size;
  }

  public Value get(int number) {
    return others.isEmpty() ? Value.of(codes[number]) : others.get(number - 1);
  }

  /** The value's number, or 0 if it has none. */
  public int numberOf(Value value) {
    return table[placeOf(codeOf(value), value)];
  }

  /** The same, in an index of integers. */
  public int numberOf(long integer) {
    int at = firstPlaceOf(integer);
    while (table[at] != 0 && codes[table[at]] != integer) {
      at = (at + 1) & (table.length - 1);
    }
    return table[at];
  }

  /** The values of an index of integers. */
  public long[] integers() {
    return Arrays.copyOfRange(codes, 1, size + 1);
  }

  private int placeOf(long code, Value value) {
    int at = firstPlaceOf(code);
    while (table[at] != 0
        && !(codes[table[at]] == code
            && (others.isEmpty() || Value.compare(others.get(table[at] - 1), value) == 0))) {
      at = (at + 1) & (table.length - 1);
    }
    return at;
  }

  private int firstPlaceOf(long code) {
    return (int) (((code ^ (code >>> 32)) * Hashes.MIX) >>> 33) & (table.length - 1);
  }

  private void grow() {
    codes = Arrays.copyOf(codes, 2 * codes.length);
    table = new int[2 * codes.length];
    for (int number = 1; number <= size; number++) {
      int at = firstPlaceOf(codes[number]);
      while (table[at] != 0) {
        at = (at + 1) & (table.length - 1);
      }
      table[at] = number;
    }
  }

  /** A whole number itself, and a hash of any other value. */
  public static long codeOf(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return Hashes.of(bytes.value(), 0, bytes.value().length);
    }
    return value instanceof Value.Decimal decimal
        ? decimal.value().stripTrailingZeros().hashCode()
        : Numbers.toBits(value.normalized());
  }
}
