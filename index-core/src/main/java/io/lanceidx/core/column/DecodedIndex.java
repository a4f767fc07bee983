package io.lanceidx.core.column;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.lance.FileIdentity;
import io.lanceidx.core.rows.FragmentState;
import io.lanceidx.core.rows.RowLocator;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * An index turned from key-to-rows into row-to-key, for some fragments. Immutable once built.
 *
 * @param keys only those that a row of these fragments holds, deleted rows included
 * @param suspects for each fragment, the offsets listed under two keys or under none
 */
record DecodedIndex(
    List<Value> keys, List<Ordinals> ordinals, List<ImmutableRoaringBitmap> suspects) {

  record Key(FileIdentity file, List<FragmentState> fragments)
      implements IndexCache.Key<DecodedIndex> {
    @Override
    public long heapBytes(DecodedIndex decoded) {
      return decoded.keys().stream().mapToLong(Value::heapBytes).sum()
          + decoded.ordinals().stream().mapToLong(Ordinals::heapBytes).sum()
          + decoded.suspects().stream().mapToLong(rows -> 128 + rows.getLongSizeInBytes()).sum();
    }
  }

  /** Takes an index key by key: {@link #startKey}, then that key's rows. */
  static final class Builder implements RowLocator.RowSink {
    private final List<Value> keys = new ArrayList<>();
    private final Ordinals[] ordinals;
    private final MutableRoaringBitmap[] suspects;
    private final int[] listed;
    private Value key = Value.ofNull();
    private boolean keyAdded;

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
      Ordinals fragment = ordinals[slot];
      if (Integer.compareUnsigned(offset, fragment.size()) >= 0) {
        return;
      }
      if (!keyAdded) {
        keys.add(key);
        keyAdded = true;
      }
      if (fragment.has(offset)) {
        suspects[slot].add(offset);
      } else {
        fragment.set(offset, keys.size() - 1);
        listed[slot]++;
      }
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
      return new DecodedIndex(keys, List.of(ordinals), List.of(suspects));
    }
  }
}
