package io.lanceidx.core.column;

import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * Counts rows by their ordinals in several dictionaries, and then is the cursor over the counts.
 */
interface CellTable extends Cells {
  /** A table with a slot for every combination has at most this many, unless it has one column. */
  int MOST_DENSE_CELLS = 1 << 21;

  static CellTable of(List<List<Value>> dictionaries) {
    double cells = dictionaries.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
    return dictionaries.size() == 1 || cells <= MOST_DENSE_CELLS
        ? new DenseCells(dictionaries, new long[(int) cells])
        : new HashedCells(dictionaries);
  }

  /** Counts {@code count} rows, given column by column. It may overwrite the arrays. */
  void add(int[][] ordinals, int count);

  /** Whether every combination has been seen. */
  boolean isSaturated();

  /** Whether it should be emptied before it takes another fragment. */
  boolean isFull();
}
