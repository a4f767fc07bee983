package io.lanceidx.core.group;

import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * An array with a count for every possible combination of ordinals. With dictionaries of 3 and 5
 * values, the ordinals (2, 1) are counted at index 2 * 5 + 1.
 */
public final class DenseCountTable implements CountTable {
  private final List<List<Value>> dictionaries;
  private final long[] counts;
  private int firstUnseen;
  private int current = -1;

  public DenseCountTable(List<List<Value>> dictionaries, long[] counts) {
    this.dictionaries = dictionaries;
    this.counts = counts;
  }

  /** A cursor over the result of a MIN or MAX: one value, or none if it is NULL. */
  public static ValueCountCursor ofExtreme(Value value) {
    return new DenseCountTable(List.of(List.of(value)), new long[] {value.isNull() ? 0 : 1});
  }

  @Override
  public void add(int[][] ordinals, int count) {
    int[] combinations = ordinals[0];
    for (int column = 1; column < dictionaries.size(); column++) {
      int radix = dictionaries.get(column).size();
      int[] digits = ordinals[column];
      for (int i = 0; i < count; i++) {
        combinations[i] = combinations[i] * radix + digits[i];
      }
    }
    for (int i = 0; i < count; i++) {
      counts[combinations[i]]++;
    }
  }

  @Override
  public int capacity() {
    return counts.length;
  }

  @Override
  public int group() {
    return current;
  }

  @Override
  public boolean isSaturated() {
    while (firstUnseen < counts.length && counts[firstUnseen] > 0) {
      firstUnseen++;
    }
    return firstUnseen == counts.length;
  }

  @Override
  public boolean isFull() {
    return false;
  }

  @Override
  public boolean next() {
    do {
      current++;
    } while (current < counts.length && counts[current] == 0);
    return current < counts.length;
  }

  @Override
  public Value key(int column) {
    int digits = current;
    for (int later = dictionaries.size() - 1; later > column; later--) {
      digits /= dictionaries.get(later).size();
    }
    return dictionaries.get(column).get(digits % dictionaries.get(column).size());
  }

  @Override
  public long rows() {
    return counts[current];
  }
}
