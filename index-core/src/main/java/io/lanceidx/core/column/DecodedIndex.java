package io.lanceidx.core.column;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.lance.FileIdentity;
import io.lanceidx.core.rows.FragmentState;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.RowLocator;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * An index turned from key-to-rows into row-to-key, for some fragments. Immutable once built.
 *
 * @param keys only those that a row of these fragments holds, deleted rows included
 * @param totals for each key, how many rows have its ordinal
 * @param suspects for each fragment, the offsets listed under two keys or under none
 */
@SuppressWarnings("ArrayRecordComponent")
record DecodedIndex(
    List<Value> keys,
    long[] totals,
    List<Ordinals> ordinals,
    List<ImmutableRoaringBitmap> suspects) {

  /** How many of the rows hold each key. Where they are most rows, it counts the others. */
  Cells count(Masks rows) {
    long selected =
        IntStream.range(0, rows.size())
            .mapToLong(slot -> rows.get(slot).getLongCardinality())
            .sum();
    boolean most = 2 * selected > ordinals.stream().mapToLong(Ordinals::size).sum();
    long[] visited = new long[keys.size() + 1];
    for (int slot = 0; slot < rows.size(); slot++) {
      if (most || !rows.get(slot).isEmpty()) {
        ordinals.get(slot).count(rows.words(slot), most ? -1L : 0L, visited);
      }
    }
    long[] counts = new long[keys.size()];
    Arrays.setAll(counts, key -> most ? totals[key] - visited[key + 1] : visited[key + 1]);
    return new DenseCells(List.of(keys), counts);
  }

  Encoded encode(int slot) {
    return new Encoded(keys, ordinals.get(slot), Encoded.Scope.ALL_FRAGMENTS);
  }

  /**
   * The dictionary is that of all the fragments, and the ordinals those of the first {@code slots}.
   */
  record Key(FileIdentity file, List<FragmentState> fragments, int slots)
      implements IndexCache.Key<DecodedIndex> {
    @Override
    public long heapBytes(DecodedIndex decoded) {
      return decoded.keys().stream().mapToLong(key -> Long.BYTES + key.heapBytes()).sum()
          + decoded.ordinals().stream().mapToLong(Ordinals::heapBytes).sum()
          + decoded.suspects().stream().mapToLong(rows -> 128 + rows.getLongSizeInBytes()).sum();
    }
  }

  /**
   * Takes an index key by key: {@link #startKey}, then that key's rows; or by {@link #addKey} and
   * {@link #addAll}.
   */
  static final class Builder implements RowLocator.RowSink {
    private final List<Value> keys = new ArrayList<>();
    private final Ordinals[] ordinals;
    private final MutableRoaringBitmap[] suspects;
    private final int[] listed;
    private Value key = Value.ofNull();
    private boolean keyAdded;
    private long[] totals = new long[16];

    Builder(List<Fragment> fragments, long expectedKeys) {
      ordinals = new Ordinals[fragments.size()];
      suspects = new MutableRoaringBitmap[fragments.size()];
      listed = new int[fragments.size()];
      Arrays.setAll(
          ordinals, slot -> new Ordinals(fragments.get(slot).physicalRows(), expectedKeys));
      Arrays.setAll(suspects, slot -> new MutableRoaringBitmap());
    }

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
      add(slot, offset, keys.size() - 1);
    }

    int slots() {
      return ordinals.length;
    }

    int keyCount() {
      return keys.size();
    }

    void addKey(Value next) {
      if (keys.size() == totals.length) {
        totals = Arrays.copyOf(totals, 2 * totals.length);
      }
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

    private void add(int slot, int offset, int ordinal) {
      int added = place(ordinals[slot], slot, offset, ordinal);
      listed[slot] += added;
      totals[ordinal] += added;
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

    DecodedIndex build() {
      for (int slot = 0; slot < ordinals.length; slot++) {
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
  }
}
