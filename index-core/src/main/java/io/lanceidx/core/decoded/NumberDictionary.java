package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Hashes;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Gives ordinals to numbers that lie far apart, in the order in which it meets them. NULL is
 * ordinal 0.
 */
final class NumberDictionary extends AbstractList<Value> implements RandomAccess {
  /** A number, and up to four places in the table of ordinals. */
  private static final int BYTES_PER_KEY = 32;

  private final ColumnType type;
  private long[] numbers = new long[16];
  private int[] table = new int[32];
  private int size = 1;

  private NumberDictionary(ColumnType type) {
    this.type = type;
  }

  static FragmentOrdinals ordinalsOf(
      NumberReader column, ColumnType type, ImmutableRoaringBitmap rows, MemoryBudget memory) {
    NumberDictionary keys = new NumberDictionary(type);
    Ordinals ordinals = new Ordinals(rows.last() + 1, 0);
    NumberBatches batches = new NumberBatches(column, rows);
    int end = column.end();
    while (batches.next()) {
      for (int i = 0; i < batches.count; i++) {
        ordinals.set(batches.offsets[i], batches.nulls[i] ? 0 : keys.ordinalOf(batches.bits[i]));
      }
      if ((long) keys.size * BYTES_PER_KEY > memory.mostScratchBytes()) {
        end = batches.offsets[batches.count - 1] + 1;
        break;
      }
    }
    return new FragmentOrdinals(keys, ordinals, FragmentOrdinals.Scope.ONE_FRAGMENT, end);
  }

  private int ordinalOf(long number) {
    int at = placeOf(number);
    if (table[at] != 0) {
      return table[at];
    }
    numbers[size] = number;
    table[at] = size++;
    if (size == numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * size);
      table = new int[4 * size];
      for (int ordinal = 1; ordinal < size; ordinal++) {
        table[placeOf(numbers[ordinal])] = ordinal;
      }
    }
    return size - 1;
  }

  private int placeOf(long number) {
    int mask = table.length - 1;
    int at = (int) (((number ^ (number >>> 32)) * Hashes.MIX) >>> 33) & mask;
    while (table[at] != 0 && numbers[table[at]] != number) {
      at = (at + 1) & mask;
    }
    return at;
  }

  @Override
  public Value get(int ordinal) {
    return ordinal == 0 ? Value.ofNull() : Numbers.fromBits(numbers[ordinal], type);
  }

  @Override
  public int size() {
    return size;
  }
}
