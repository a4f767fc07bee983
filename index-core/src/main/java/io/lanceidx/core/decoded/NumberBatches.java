package io.lanceidx.core.decoded;

import io.lanceidx.core.mask.FragmentMasks;
import java.util.Arrays;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A cursor over the numbers of some rows, a batch at a time. It stops at the column's end. */
public final class NumberBatches {
  public final int[] offsets = new int[OrdinalSource.BATCH_ROWS];
  public final long[] bits = new long[OrdinalSource.BATCH_ROWS];
  public final boolean[] nulls = new boolean[OrdinalSource.BATCH_ROWS];

  /** How many entries of the arrays are filled. */
  public int count;

  private final NumberReader column;
  private final OffsetBatches rows;
  private boolean anyNull;

  public NumberBatches(NumberReader column, ImmutableRoaringBitmap rows) {
    this.column = column;
    this.rows = new OffsetBatches(FragmentMasks.below(column.end(), rows), offsets);
  }

  public boolean next() {
    count = rows.next();
    if (anyNull) {
      Arrays.fill(nulls, false);
    }
    anyNull = count > 0 && column.gather(offsets, count, bits, nulls);
    return count > 0;
  }
}
