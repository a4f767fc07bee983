package io.lanceidx.core.column;

import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.rows.RowLocator;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Builds a {@link DecodedIndex}. It takes single rows after {@link #startKey}, or many at a time by
 * {@link #addKey} and {@link #addAll}.
 */
final class Decoder implements RowLocator.RowSink {
  /**
   * The rows of a rare key lie all over the table, and placing each as it comes would miss the
   * processor's caches every time. So up to this many wait, and are placed a fragment at a time.
   */
  private static final int MOST_WAITING_ROWS = 1 << 21;

  private static final int HEAP_SHARE_OF_KEYS = 8;

  private final List<Value> keys = new ArrayList<>();
  private final Ordinals[] ordinals;
  private final MutableRoaringBitmap[] suspects;
  private final int[] listed;

  /** For each fragment, ordinals in the high halves and offsets in the low ones. */
  private final long[][] waiting;

  private final int[] waitingRows;
  private Value key = Value.ofNull();
  private boolean keyAdded;
  private long keyBytes;
  private long[] totals = new long[16];

  Decoder(List<Fragment> fragments, long expectedKeys) {
    ordinals = new Ordinals[fragments.size()];
    suspects = new MutableRoaringBitmap[fragments.size()];
    listed = new int[fragments.size()];
    waiting = new long[fragments.size()][0];
    waitingRows = new int[fragments.size()];
    Arrays.setAll(ordinals, slot -> new Ordinals(fragments.get(slot).physicalRows(), expectedKeys));
    Arrays.setAll(suspects, slot -> new MutableRoaringBitmap());
  }

  int slots() {
    return ordinals.length;
  }

  int keyCount() {
    return keys.size();
  }

  /** The key joins the dictionary with its first row. */
  void startKey(Value next) {
    keyAdded = keyAdded && next.equals(key);
    key = next;
  }

  @Override
  public void accept(int slot, int offset) {
    if (!keyAdded) {
      addKey(key);
      keyAdded = true;
    }
    if (waitingRows[slot] == waiting[slot].length) {
      makeRoom(slot);
    }
    waiting[slot][waitingRows[slot]++] = (keys.size() - 1L) << 32 | Integer.toUnsignedLong(offset);
  }

  void addKey(Value next) {
    if (keys.size() == totals.length) {
      totals = Arrays.copyOf(totals, 2 * totals.length);
    }
    keyBytes += next.heapBytes();
    UnsupportedFileException.require(
        keyBytes <= Runtime.getRuntime().maxMemory() / HEAP_SHARE_OF_KEYS,
        "its keys take too much of the heap to decode");
    keys.add(next);
  }

  void addAll(int slot, int[] offsets, int count, int ordinal) {
    Ordinals fragment = ordinals[slot];
    int added = 0;
    for (int i = 0; i < count; i++) {
      added += place(fragment, slot, offsets[i], ordinal);
    }
    listed[slot] += added;
    totals[ordinal] += added;
  }

  DecodedIndex build() {
    for (int slot = 0; slot < ordinals.length; slot++) {
      placeWaiting(slot);
      int unlisted = ordinals[slot].size() - listed[slot];
      for (int offset = 0; unlisted > 0; offset++) {
        if (!ordinals[slot].has(offset)) {
          suspects[slot].add(offset);
          unlisted--;
        }
      }
    }
    return new DecodedIndex(
        keys, Arrays.copyOf(totals, keys.size()), List.of(ordinals), List.of(suspects));
  }

  private void makeRoom(int slot) {
    placeWaiting(slot);
    if (waiting[slot].length == 0) {
      waiting[slot] =
          new long[1 + Math.min(ordinals[slot].size() / 8, MOST_WAITING_ROWS / slots())];
    }
  }

  private void placeWaiting(int slot) {
    Ordinals fragment = ordinals[slot];
    long[] rows = waiting[slot];
    for (int i = 0; i < waitingRows[slot]; i++) {
      int ordinal = (int) (rows[i] >>> 32);
      int added = place(fragment, slot, (int) rows[i], ordinal);
      listed[slot] += added;
      totals[ordinal] += added;
    }
    waitingRows[slot] = 0;
  }

  /** Returns 1 if the row took the ordinal, and 0 if it has one already or does not exist. */
  private int place(Ordinals fragment, int slot, int offset, int ordinal) {
    if (offset < 0 || offset >= fragment.size()) {
      return 0;
    }
    if (fragment.has(offset)) {
      suspects[slot].add(offset);
      return 0;
    }
    fragment.set(offset, ordinal);
    return 1;
  }
}
