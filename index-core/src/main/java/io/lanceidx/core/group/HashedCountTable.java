package io.lanceidx.core.group;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.value.Hashes;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.List;

/** Counts for the combinations that occur. They are numbered in the order in which they are met. */
final class HashedCountTable implements CountTable {
  private final List<List<Value>> dictionaries;
  private final int width;
  private long[] counts = new long[1 << 10];

  /** The ordinals of each group, one group after the other. */
  private int[] tuples;

  /** Open addressing: a group's number plus one, or 0. */
  private int[] table = new int[2 * counts.length];

  private int size;
  private int current = -1;

  HashedCountTable(List<List<Value>> dictionaries) {
    this.dictionaries = dictionaries;
    this.width = dictionaries.size();
    this.tuples = new int[counts.length * width];
  }

  @Override
  public void add(int[][] ordinals, int count) {
    for (int row = 0; row < count; row++) {
      // The row's ordinals go where a new group's would, and stay there if it is one.
      for (int column = 0; column < width; column++) {
        tuples[size * width + column] = ordinals[column][row];
      }
      int at = placeOf(size);
      if (table[at] == 0) {
        table[at] = ++size;
      }
      int group = table[at] - 1;
      counts[group]++;
      ordinals[0][row] = group;
      if (size == counts.length) {
        grow();
      }
    }
  }

  /** Where the table has, or would have, the ordinals of that group. */
  private int placeOf(int group) {
    int from = group * width;
    long hash = 0;
    for (int column = 0; column < width; column++) {
      hash = (hash + tuples[from + column]) * Hashes.MIX;
    }
    int mask = table.length - 1;
    int at = (int) (hash >>> 32) & mask;
    while (table[at] != 0 && !isSame((table[at] - 1) * width, from)) {
      at = (at + 1) & mask;
    }
    return at;
  }

  private boolean isSame(int left, int right) {
    int difference = 0;
    for (int column = 0; column < width; column++) {
      difference |= tuples[left + column] ^ tuples[right + column];
    }
    return difference == 0;
  }

  private void grow() {
    counts = Arrays.copyOf(counts, 2 * size);
    tuples = Arrays.copyOf(tuples, Math.multiplyExact(counts.length, width));
    table = new int[2 * counts.length];
    for (int group = 0; group < size; group++) {
      table[placeOf(group)] = group + 1;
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
    return false;
  }

  @Override
  public boolean isFull() {
    return size >= MemoryBudget.MOST_HASHED_COUNTERS;
  }

  @Override
  public boolean next() {
    return ++current < size;
  }

  @Override
  public Value key(int column) {
    return dictionaries.get(column).get(tuples[current * width + column]);
  }

  @Override
  public long rows() {
    return counts[current];
  }
}
