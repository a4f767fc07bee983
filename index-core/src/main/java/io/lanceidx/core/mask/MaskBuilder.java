package io.lanceidx.core.mask;

import java.nio.CharBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MappeableArrayContainer;
import org.roaringbitmap.buffer.MappeableBitmapContainer;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Makes a mask of offsets that come in ascending order, without a pass over the rows between them.
 */
public final class MaskBuilder {
  private static final int MOST_IN_AN_ARRAY = 4096;
  private static final int WORDS = 1024;

  private final MutableRoaringBitmap mask = new MutableRoaringBitmap();

  /** The current container's offsets, while they are few enough for an array. */
  private final char[] few = new char[MOST_IN_AN_ARRAY];

  /** The same once they are more. */
  private long @Nullable [] words;

  private int key;
  private int size;

  /** Adds the first {@code count} offsets, which lie past all that were added. */
  public void add(int[] offsets, int count) {
    for (int from = 0, to; from < count; from = to) {
      if (offsets[from] >>> Character.SIZE != key) {
        endContainer();
        key = offsets[from] >>> Character.SIZE;
      }
      int last = Arrays.binarySearch(offsets, from, count, offsets[from] | Character.MAX_VALUE);
      to = last >= 0 ? last + 1 : -last - 1;
      addToContainer(offsets, from, to);
    }
  }

  public MutableRoaringBitmap build() {
    endContainer();
    return mask;
  }

  private void addToContainer(int[] offsets, int from, int to) {
    if (size + to - from <= MOST_IN_AN_ARRAY) {
      for (int i = from; i < to; i++) {
        few[size + i - from] = (char) offsets[i];
      }
    } else {
      long[] dense = words();
      int at = (char) offsets[from] >>> 6;
      long word = dense[at];
      for (int i = from; i < to; i++) {
        // The word stays in a register: reading it back from the array would wait for the last
        // write.
        int next = (char) offsets[i] >>> 6;
        word = (word & (((long) (next - at) - 1) >> 63)) | 1L << offsets[i];
        at = next;
        dense[at] = word;
      }
    }
    size += to - from;
  }

  private long[] words() {
    if (words == null) {
      words = new long[WORDS];
      for (int i = 0; i < size; i++) {
        BitWords.set(words, few[i]);
      }
    }
    return words;
  }

  private void endContainer() {
    if (size > 0) {
      mask.append(
          (char) key,
          words == null
              ? new MappeableArrayContainer(CharBuffer.wrap(Arrays.copyOf(few, size)), size)
              : new MappeableBitmapContainer(LongBuffer.wrap(words), size));
    }
    words = null;
    size = 0;
  }
}
