package io.lanceidx.core.index;

import io.lanceidx.core.format.IndexPart;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * One page of a btree. A value that several rows share is held once, as a key.
 *
 * @param ends for each key, where its row ids end; they start where those of the previous key end
 */
@SuppressWarnings("ArrayRecordComponent")
public record BtreePage(List<Value> keys, int[] ends, long[] rowIds) implements IndexPart {

  static BtreePage of(ColumnValues values, long[] rowIds) {
    List<Value> keys = new ArrayList<>();
    int[] ends = new int[rowIds.length];
    for (int row = 0; row < rowIds.length; row++) {
      Value value = values.get(row);
      if (keys.isEmpty() || !keys.get(keys.size() - 1).equals(value)) {
        keys.add(value);
      }
      ends[keys.size() - 1] = row + 1;
    }
    return new BtreePage(keys, Arrays.copyOf(ends, keys.size()), rowIds);
  }

  /** Visits the ids of the rows that hold the {@code key}th key. */
  public void forEachId(int key, LongConsumer visitor) {
    for (int row = key == 0 ? 0 : ends[key - 1]; row < ends[key]; row++) {
      visitor.accept(rowIds[row]);
    }
  }

  @Override
  public long heapBytes() {
    return 8L * rowIds.length + keys.stream().mapToLong(key -> 4 + key.heapBytes()).sum();
  }
}
