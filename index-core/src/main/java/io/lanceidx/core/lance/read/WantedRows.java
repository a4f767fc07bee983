package io.lanceidx.core.lance.read;

import io.lanceidx.core.table.Column;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Says which rows of Lance's batches to keep. It sees each row once, in order. */
interface WantedRows {
  WantedRows ALL = (batch, first, size) -> null;

  /**
   * The kept ones among {@code size} rows from {@code first} on, counted from {@code first}. Null
   * for all.
   */
  int @Nullable [] among(VectorSchemaRoot batch, int first, int size);

  /** For a scan that gives row addresses. */
  static WantedRows byAddress(LongPredicate wanted) {
    return (batch, first, size) -> {
      long[] addresses =
          ArrowBatches.longs(batch.getVector(Column.ROW_ADDRESS.root()), first, size);
      return kept(size, row -> wanted.test(addresses[row]));
    };
  }

  /** For a read of a whole data file. {@code words} has a bit for each offset. */
  static WantedRows byOffset(long[] words) {
    int[] next = {0};
    return (batch, first, size) -> {
      int start = next[0];
      next[0] += size;
      return kept(size, row -> (words[(start + row) >>> 6] >>> (start + row) & 1) != 0);
    };
  }

  private static int[] kept(int size, IntPredicate wanted) {
    int[] rows = new int[size];
    int count = 0;
    for (int row = 0; row < size; row++) {
      rows[count] = row;
      count += wanted.test(row) ? 1 : 0;
    }
    return Arrays.copyOf(rows, count);
  }
}
