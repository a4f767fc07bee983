package io.lanceidx.core.decoded;

import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A column that can give the rows of a fragment as ordinals. */
public interface OrdinalSource {
  /** How many rows the kernels take at a time. Their arrays then stay in the processor's cache. */
  int BATCH_ROWS = 2048;

  /**
   * The ordinals of these live rows of the fragment in a slot; or of the first of them, if their
   * values are too many to hold. The rows must not be empty.
   */
  FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows);
}
