package io.lanceidx.core.group;

import io.lanceidx.core.cost.MemoryBudget;

import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.List;

/** Counts for the combinations that occur, in an open-addressed table of ordinal tuples. */
final class HashedCountTable implements CountTable {
  

  private final List<List<Value>> dictionaries;
  private final int width;
  private long[] counts = new long[1 << 10];
  private int[] tuples;
  private int size;
  private int current = -1;

  HashedCountTable(List<List<Value>> dictionaries) {
    this.dictionaries = dictionaries;
    this.width = dictionaries.size();
    this.tuples = new int[counts.length * width];
  }

  @Override
  public void add(int[][] ordinals, int count) {
    int[] tuple = new int[width];
    for (int row = 0; row < count; row++) {
      for (int column = 0; column < width; column++) {
        tuple[column] = ordinals[column][row];
      }
      add(tuple, 0, 1);
      if (2 * size > counts.length) {
        grow();
      }
    }
  }

  private void add(int[] source, int from, long rows) {
    long hash = 0;
    for (int column = 0; column < width; column++) {
      hash = (hash + source[from + column]) * 0x9e3779b97f4a7c15L;
    }
    int mask = counts.length - 1;
    int at = (int) (hash >>> 32) & mask;
    while (counts[at] != 0
        && !Arrays.equals(tuples, at * width, (at + 1) * width, source, from, from + width)) {
      at = (at + 1) & mask;
    }
    if (counts[at] == 0) {
      System.arraycopy(source, from, tuples, at * width, width);
      size++;
    }
    counts[at] += rows;
  }

  private void grow() {
    long[] oldCounts = counts;
    int[] oldTuples = tuples;
    counts = new long[2 * oldCounts.length];
    tuples = new int[Math.multiplyExact(counts.length, width)];
    size = 0;
    for (int at = 0; at < oldCounts.length; at++) {
      if (oldCounts[at] != 0) {
        add(oldTuples, at * width, oldCounts[at]);
      }
    }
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
    do {
      current++;
    } while (current < counts.length && counts[current] == 0);
    return current < counts.length;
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
