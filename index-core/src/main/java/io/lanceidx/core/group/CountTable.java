package io.lanceidx.core.group;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * Counts rows by their combination of ordinals, one from each column's dictionary. Afterwards it
 * serves as the cursor over those counts.
 */
interface CountTable extends ValueCountCursor {

  /** Each of the folds keeps up to three numbers a group beside the table's count. */
  static CountTable of(List<List<Value>> dictionaries, int folds) {
    double combinations = dictionaries.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
    return (dictionaries.size() <= 1 && folds == 0)
            || dictionaries.isEmpty()
            || combinations * (1 + 3 * folds) <= MemoryBudget.MOST_DENSE_COUNTERS
        ? new DenseCountTable(dictionaries, new long[(int) combinations])
        : new HashedCountTable(dictionaries);
  }

  /**
   * Counts {@code count} rows, given column by column, and leaves each row's group number in the
   * first array. With no columns, that array must hold zeros.
   */
  void add(int[][] ordinals, int count);

  /** Every group number so far is below this. */
  int capacity();

  /** The number of the group that the cursor is at. */
  int group();

  /** Whether every combination has been seen. */
  boolean isSaturated();

  /** Whether it should be emptied before it takes another fragment. */
  boolean isFull();
}
