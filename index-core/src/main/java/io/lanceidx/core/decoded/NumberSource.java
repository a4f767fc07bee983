package io.lanceidx.core.decoded;

import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A column of numbers, dates or times that can give the rows of a fragment as bits. */
public interface NumberSource {
  /** As in {@link OrdinalSource#ordinalsOf}. */
  NumberReader numbersOf(int slot, ImmutableRoaringBitmap rows);
}
