package io.lanceidx.core.format;

import static io.lanceidx.core.format.Containers.WORDS;

import io.lanceidx.core.table.Fragment;
import java.util.function.LongConsumer;

/**
 * The kernels that combine one fragment's part of a posting with dense words, a bit a row. A dense
 * container is intersected word by word and a sparse one probes; neither is ever deserialized.
 * Offsets beyond the words are ignored. One cursor serves any number of postings, on one thread.
 */
public final class PostingCursor {
  private static final int BATCH_SIZE = 2048;

  private final Containers containers = new Containers();
  private int[] batch = {};

  /** How many of the posting's rows are in the mask. */
  public int countIn(Posting posting, Fragment fragment, long[] mask) {
    int count = 0;
    if (posting.open(fragment, containers)) {
      while (containers.next()) {
        count += countContainer(mask);
      }
    }
    return count;
  }

  /** Whether any of the posting's rows is in the mask. Stops at the first. */
  public boolean meets(Posting posting, Fragment fragment, long[] mask) {
    if (posting.open(fragment, containers)) {
      while (containers.next()) {
        if (containerMeets(mask)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean containerMeets(long[] mask) {
    Containers container = containers;
    int base = container.key() * WORDS;
    if (container.isSparse()) {
      for (int i = 0, size = sparseSize(mask); i < size; i++) {
        int low = container.low(i);
        if ((mask[base + (low >>> 6)] & (1L << low)) != 0) {
          return true;
        }
      }
      return false;
    }
    return countContainer(mask) > 0;
  }

  private int countContainer(long[] mask) {
    Containers container = containers;
    int base = container.key() * WORDS;
    int count = 0;
    if (container.isSparse()) {
      for (int i = 0, size = sparseSize(mask); i < size; i++) {
        int low = container.low(i);
        count += (int) (mask[base + (low >>> 6)] >>> low) & 1;
      }
    } else {
      for (int i = 0, size = Math.min(WORDS, mask.length - base); i < size; i++) {
        count += Long.bitCount(container.word(i) & mask[base + i]);
      }
    }
    return count;
  }

  /** Adds the posting's rows to {@code rows}. */
  public void addTo(Posting posting, Fragment fragment, long[] rows) {
    Containers container = containers;
    if (!posting.open(fragment, container)) {
      return;
    }
    while (container.next()) {
      int base = container.key() * WORDS;
      if (container.isSparse()) {
        for (int i = 0, size = sparseSize(rows); i < size; i++) {
          int low = container.low(i);
          rows[base + (low >>> 6)] |= 1L << low;
        }
      } else {
        for (int i = 0, size = Math.min(WORDS, rows.length - base); i < size; i++) {
          rows[base + i] |= container.word(i);
        }
      }
    }
  }

  /**
   * Adds the posting's rows to {@code seen}, and those that were there already to {@code twice}.
   */
  public void mark(Posting posting, Fragment fragment, long[] seen, long[] twice) {
    Containers container = containers;
    if (!posting.open(fragment, container)) {
      return;
    }
    while (container.next()) {
      int base = container.key() * WORDS;
      if (container.isSparse()) {
        for (int i = 0, size = sparseSize(seen); i < size; i++) {
          int low = container.low(i);
          mark(base + (low >>> 6), 1L << low, seen, twice);
        }
      } else {
        for (int i = 0, size = Math.min(WORDS, seen.length - base); i < size; i++) {
          mark(base + i, container.word(i), seen, twice);
        }
      }
    }
  }

  private static void mark(int word, long bits, long[] seen, long[] twice) {
    long before = seen[word];
    seen[word] = before | bits;
    if ((before & bits) != 0) {
      twice[word] |= before & bits;
    }
  }

  /** Takes the first {@code count} of some offsets. The array is the cursor's, and is reused. */
  public interface OffsetSink {
    void accept(int[] offsets, int count);
  }

  /** Hands over the posting's offsets in the fragment, ascending, in batches. */
  public void forEachBatch(Posting posting, Fragment fragment, OffsetSink sink) {
    if (posting.open(fragment, containers)) {
      forEachLow(sink);
    }
  }

  /** Visits every 64-bit row id of the posting, ascending. */
  public void forEachId(Posting posting, LongConsumer visitor) {
    for (int entry = 0; entry < posting.entries(); entry++) {
      long high = (long) posting.openEntry(entry, containers) << 32;
      forEachLow(
          (lows, count) -> {
            for (int i = 0; i < count; i++) {
              visitor.accept(high | Integer.toUnsignedLong(lows[i]));
            }
          });
    }
  }

  private void forEachLow(OffsetSink sink) {
    if (batch.length == 0) {
      batch = new int[BATCH_SIZE + (1 << 16)];
    }
    Containers container = containers;
    int[] lows = batch;
    int count = 0;
    while (container.next()) {
      int high = container.key() << 16;
      if (container.isSparse()) {
        for (int i = 0, size = container.cardinality(); i < size; i++) {
          lows[count++] = high | container.low(i);
        }
      } else {
        for (int i = 0; i < WORDS; i++) {
          for (long bits = container.word(i); bits != 0; bits &= bits - 1) {
            lows[count++] = high | (i << 6) | Long.numberOfTrailingZeros(bits);
          }
        }
      }
      if (count >= BATCH_SIZE) {
        sink.accept(lows, count);
        count = 0;
      }
    }
    sink.accept(lows, count);
  }

  /** How many values of a sparse container lie within the words. */
  private int sparseSize(long[] words) {
    int wordsLeft = words.length - containers.key() * WORDS;
    int size = containers.cardinality();
    while (size > 0 && wordsLeft < WORDS && containers.low(size - 1) >>> 6 >= wordsLeft) {
      size--;
    }
    return size;
  }

  /** Parses a posting. It keeps the array, which must not change. */
  public Posting parse(byte[] bytes) {
    return Posting.parse(bytes, containers);
  }
}
