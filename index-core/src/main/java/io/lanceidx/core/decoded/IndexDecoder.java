package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.rowid.RowLocator;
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
public final class IndexDecoder implements RowLocator.RowSink {
  private final long mostKeyBytes;

  private final List<Value> keys = new ArrayList<>();
  private final Ordinals[] ordinals;
  private final MutableRoaringBitmap[] suspects;
  private final int[] listed;

  /**
   * The rows of a rare key lie all over the table, and placing each as it comes would miss the
   * processor's caches every time. So they wait here, and are placed a fragment at a time. Each has
   * its ordinal in the high half and its offset in the low one.
   */
  private final long[][] waiting;

  private final int[] waitingRows;
  private Value key = Value.ofNull();
  private boolean keyAdded;
  private long keyBytes;
  private long[] totals = new long[16];

  public IndexDecoder(List<Fragment> fragments, long expectedKeys, MemoryBudget memory) {
    mostKeyBytes = memory.mostKeyBytes();
    ordinals = new Ordinals[fragments.size()];
    suspects = new MutableRoaringBitmap[fragments.size()];
    listed = new int[fragments.size()];
    waiting = new long[fragments.size()][0];
    waitingRows = new int[fragments.size()];
    Arrays.setAll(ordinals, slot -> new Ordinals(fragments.get(slot).physicalRows(), expectedKeys));
    Arrays.setAll(suspects, slot -> new MutableRoaringBitmap());
  }

  public int slots() {
    return ordinals.length;
  }

  public int keyCount() {
    return keys.size();
  }

  /** The key joins the dictionary with its first row. */
  public void startKey(Value next) {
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

  public void addKey(Value next) {
    if (keys.size() == totals.length) {
      totals = Arrays.copyOf(totals, 2 * totals.length);
    }
    keyBytes += next.heapBytes();
    UnsupportedFileException.require(
        keyBytes <= mostKeyBytes, "its keys take too much of the heap to decode");
    keys.add(next);
  }

  public void addAll(int slot, int[] offsets, int count, int ordinal) {
    Ordinals fragment = ordinals[slot];
    int added = 0;
    for (int i = 0; i < count; i++) {
      added += place(fragment, slot, offsets[i], ordinal);
    }
    listed[slot] += added;
    totals[ordinal] += added;
  }

  public DecodedIndex build() {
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
          new long
              [1 + Math.min(ordinals[slot].size() / 8, MemoryBudget.MOST_WAITING_ROWS / slots())];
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
