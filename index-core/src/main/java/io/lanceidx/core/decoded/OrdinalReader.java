package io.lanceidx.core.decoded;

import org.roaringbitmap.IntIterator;

/** The ordinals of one fragment's rows. */
public interface OrdinalReader {
  /** Those at the first {@code count} offsets, which never descend. */
  void gather(int[] offsets, int count, int[] ordinals);

  /**
   * A reader that has any number of ordinals for a row. It therefore chooses the offsets of each
   * batch itself.
   */
  interface Repeating extends OrdinalReader {
    /**
     * Fills in each row's offset once for each of its ordinals, and returns how many; 0 at the end.
     */
    int nextBatch(IntIterator rows, int[] offsets);
  }
}
