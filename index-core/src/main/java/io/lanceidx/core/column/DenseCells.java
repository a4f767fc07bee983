package io.lanceidx.core.column;

import io.lanceidx.core.value.Value;
import java.util.List;

/** A count for every combination, at the number whose digits are the combination's ordinals. */
final class DenseCells implements CellTable {
  private final List<List<Value>> dictionaries;
  private final long[] counts;
  private int firstUnseen;
  private int cell = -1;

  DenseCells(List<List<Value>> dictionaries, long[] counts) {
    this.dictionaries = dictionaries;
    this.counts = counts;
  }

  /** One value, or none if it is NULL. */
  static Cells ofExtreme(Value value) {
    return new DenseCells(List.of(List.of(value)), new long[] {value.isNull() ? 0 : 1});
  }

  @Override
  public void add(int[][] ordinals, int count) {
    int[] cells = ordinals[0];
    for (int column = 1; column < ordinals.length; column++) {
      int radix = dictionaries.get(column).size();
      int[] digits = ordinals[column];
      for (int i = 0; i < count; i++) {
        cells[i] = cells[i] * radix + digits[i];
      }
    }
    for (int i = 0; i < count; i++) {
      counts[cells[i]]++;
    }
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
      cell++;
    } while (cell < counts.length && counts[cell] == 0);
    return cell < counts.length;
  }

  @Override
  public Value key(int column) {
    int digits = cell;
    for (int later = dictionaries.size() - 1; later > column; later--) {
      digits /= dictionaries.get(later).size();
    }
    return dictionaries.get(column).get(digits % dictionaries.get(column).size());
  }

  @Override
  public long rows() {
    return counts[cell];
  }
}
