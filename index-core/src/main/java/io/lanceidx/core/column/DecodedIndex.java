package io.lanceidx.core.column;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.rows.FragmentState;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.List;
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
}
