package io.lanceidx.core.mask;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Stretches of a fragment's offsets, in a form that travels to executors.
 *
 * @param bounds the start and the end of each, the end excluded
 */
public record OffsetRanges(List<Integer> bounds) implements Serializable {
  public static OffsetRanges of(ImmutableRoaringBitmap offsets) {
    List<Integer> bounds = new ArrayList<>();
    for (long start = offsets.nextValue(0); start >= 0; ) {
      int end = (int) offsets.nextAbsentValue((int) start);
      bounds.add((int) start);
      bounds.add(end);
      start = offsets.nextValue(end);
    }
    return new OffsetRanges(List.copyOf(bounds));
  }

  public ImmutableRoaringBitmap toBitmap() {
    MutableRoaringBitmap offsets = new MutableRoaringBitmap();
    for (int start = 0; start < bounds.size(); start += 2) {
      offsets.add((long) bounds.get(start), (long) bounds.get(start + 1));
    }
    return offsets;
  }
}
