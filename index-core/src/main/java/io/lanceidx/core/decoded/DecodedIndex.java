package io.lanceidx.core.decoded;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.rowid.FragmentState;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * An index turned from key-to-rows into row-to-key, for some fragments. Immutable once built.
 *
 * @param keys only those that a row of these fragments holds, deleted rows included
 * @param totals for each key, how many rows have its ordinal
 * @param suspects for each fragment, the offsets listed under two keys or under none
 */
@SuppressWarnings("ArrayRecordComponent")
public record DecodedIndex(
    List<Value> keys,
    long[] totals,
    List<Ordinals> ordinals,
    List<ImmutableRoaringBitmap> suspects) {

  /** How many of the rows hold each key. Where they are most rows, it counts the others. */
  public long[] count(FragmentMasks rows) {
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
    return counts;
  }

  /** The numbers of each fragment's rows, by way of their ordinals. */
  public IntFunction<NumberReader> numbers() {
    long[] bitsOfKey =
        keys.stream().mapToLong(key -> key.isNull() ? 0 : Numbers.toBits(key)).toArray();
    boolean[] isNull = new boolean[keys.size()];
    IntStream.range(0, isNull.length).forEach(key -> isNull[key] = keys.get(key).isNull());
    boolean anyNull = keys.contains(Value.ofNull());
    int[] batch = new int[OrdinalSource.BATCH_ROWS];
    return slot ->
        new NumberReader() {
          @Override
          public boolean gather(int[] offsets, int count, long[] bits, boolean[] nulls) {
            ordinals.get(slot).gather(offsets, count, batch);
            for (int i = 0; i < count; i++) {
              bits[i] = bitsOfKey[batch[i]];
            }
            for (int i = 0; anyNull && i < count; i++) {
              nulls[i] |= isNull[batch[i]];
            }
            return anyNull;
          }

          @Override
          public int end() {
            return Integer.MAX_VALUE;
          }
        };
  }

  public FragmentOrdinals ordinalsOf(int slot) {
    return new FragmentOrdinals(
        keys, ordinals.get(slot), FragmentOrdinals.Scope.ALL_FRAGMENTS, Integer.MAX_VALUE);
  }

  /**
   * The dictionary is that of all the fragments, and the ordinals those of the first {@code slots}.
   */
  public record Key(FileIdentity file, List<FragmentState> fragments, int slots)
      implements ReadCache.Key<DecodedIndex> {
    @Override
    public long heapBytes(DecodedIndex decoded) {
      return decoded.keys().stream().mapToLong(key -> Long.BYTES + key.heapBytes()).sum()
          + decoded.ordinals().stream().mapToLong(Ordinals::heapBytes).sum()
          + decoded.suspects().stream().mapToLong(rows -> 128 + rows.getLongSizeInBytes()).sum();
    }
  }
}
