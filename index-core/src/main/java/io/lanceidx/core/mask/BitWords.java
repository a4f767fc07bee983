package io.lanceidx.core.mask;

import io.lanceidx.core.table.Fragment;
import java.util.Arrays;
import org.roaringbitmap.buffer.BufferBitSetUtil;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MappeableContainerPointer;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A fragment's rows as dense words, a bit a row: the scratch form that the kernels work on. */
public final class BitWords {
  private static final int PER_CONTAINER = 1024;

  private BitWords() {}

  public static long[] empty(Fragment fragment) {
    return new long[lengthFor(fragment)];
  }

  static int lengthFor(Fragment fragment) {
    return (fragment.physicalRows() + 63) >>> 6;
  }

  public static long[] of(Fragment fragment, ImmutableRoaringBitmap rows) {
    long[] words = empty(fragment);
    fill(words, rows);
    return words;
  }

  /** Replaces what the words hold with the rows. */
  static void fill(long[] words, ImmutableRoaringBitmap rows) {
    Arrays.fill(words, 0);
    long[] container = new long[PER_CONTAINER];
    MappeableContainerPointer containers = rows.getContainerPointer();
    for (; containers.hasContainer(); containers.advance()) {
      int base = containers.key() * PER_CONTAINER;
      Arrays.fill(container, 0);
      containers.getContainer().orInto(container);
      System.arraycopy(container, 0, words, base, Math.min(PER_CONTAINER, words.length - base));
    }
  }

  static long count(long[] words) {
    int count = 0;
    for (long word : words) {
      count += Long.bitCount(word);
    }
    return count;
  }

  static boolean isEmpty(long[] words) {
    for (long word : words) {
      if (word != 0) {
        return false;
      }
    }
    return true;
  }

  public static MutableRoaringBitmap toBitmap(long[] words) {
    return BufferBitSetUtil.bitmapOf(words);
  }

  public static void set(long[] words, int offset) {
    words[offset >>> 6] |= 1L << offset;
  }

  public static boolean get(long[] words, int offset) {
    return (words[offset >>> 6] & (1L << offset)) != 0;
  }
}
