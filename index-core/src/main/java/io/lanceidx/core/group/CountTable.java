package io.lanceidx.core.group;

import io.lanceidx.core.cost.MemoryBudget;

import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * Counts rows by their ordinals in several dictionaries, and then is the cursor over the counts.
 */
interface CountTable extends ValueCountCursor {
  

  static CountTable of(List<List<Value>> dictionaries) {
    double combinations = dictionaries.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
    return dictionaries.size() == 1 || combinations <= MemoryBudget.MOST_DENSE_COUNTERS
        ? new DenseCountTable(dictionaries, new long[(int) combinations])
        : new HashedCountTable(dictionaries);
  }

  /** Counts {@code count} rows, given column by column. It may overwrite the arrays. */
  void add(int[][] ordinals, int count);

  /** Whether every combination has been seen. */
  boolean isSaturated();

  /** Whether it should be emptied before it takes another fragment. */
  boolean isFull();
}
