package io.lanceidx.core.decoded;

import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Puts the offsets of a mask into an array, a batch at a time. */
public final class OffsetBatches {
  private final BatchIterator rows;
  private final int[] offsets;

  public OffsetBatches(ImmutableRoaringBitmap rows, int[] offsets) {
    this.rows = rows.getBatchIterator();
    this.offsets = offsets;
  }

  /** How many it has put there; 0 at the end. */
  public int next() {
    int count = 0;
    while (count == 0 && rows.hasNext()) {
      count = rows.nextBatch(offsets);
    }
    return count;
  }
}
