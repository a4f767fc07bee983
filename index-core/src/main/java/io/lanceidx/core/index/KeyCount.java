package io.lanceidx.core.index;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.value.Hashes;
import io.lanceidx.core.value.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Counts the keys of an index's segments together. It reads a bounded part of each, and estimates
 * the rest.
 */
public final class KeyCount {
  private static final int MOST_PAGES_READ = 64;
  private static final int MOST_KEYS_HELD = 1 << 18;

  private final Set<Value> seen = new HashSet<>();
  private boolean seenAll = true;
  private long largest;
  private long sum;

  private KeyCount() {}

  /** For segments that cover this many rows. */
  public static long of(List<Index> segments, long rows) {
    KeyCount count = new KeyCount();
    for (Index segment : segments) {
      long keys =
          segment instanceof BtreeIndex btree
              ? count.keysOf(btree)
              : count.keysOf((BitmapIndex) segment);
      count.largest = Math.max(count.largest, keys);
      count.sum += keys;
    }
    // Segments share most of their keys, unless nearly every row has its own.
    long likely = 2 * count.sum >= rows ? count.sum : count.largest;
    return count.seenAll ? count.seen.size() : Math.max(count.seen.size(), likely);
  }

  private long keysOf(BitmapIndex bitmap) {
    if (seen.size() + bitmap.keyCount() <= MOST_KEYS_HELD
        && bitmap.keyCount() * bitmap.keyBytes() <= MemoryBudget.CHUNK_BYTES) {
      bitmap.forEachKey(this::see);
    } else {
      seenAll = false;
    }
    return bitmap.keyCount();
  }

  /** The lookup file shows the pages that hold one value. Of the others, a sample is read. */
  private long keysOf(BtreeIndex btree) {
    List<PageSummary> pages = btree.summaries();
    Set<Value> fillPages = new HashSet<>();
    IntStream.Builder mixedPages = IntStream.builder();
    for (int page = 0; page < pages.size(); page++) {
      Optional<Value> only = pages.get(page).onlyValue();
      only.ifPresent(fillPages::add);
      if (only.isEmpty()) {
        mixedPages.add(page);
      }
    }
    fillPages.forEach(this::see);
    int[] mixed = mixedPages.build().toArray();
    int read = Math.min(mixed.length, MOST_PAGES_READ);
    seenAll &= read == mixed.length;
    double changes = 0;
    for (IndexPartReader.Chunk<BtreePage> chunk :
        btree
            .pages()
            .once(
                IntStream.range(0, read)
                    .map(i -> mixed[(int) ((long) i * mixed.length / read)])
                    .toArray())) {
      for (BtreePage page : chunk.parts()) {
        page.keys().forEach(this::see);
        changes += page.keys().size() - 1;
      }
    }
    return Math.max(fillPages.size(), 1 + Math.round(changes * mixed.length / Math.max(1, read)));
  }

  private void see(Value key) {
    if (seen.size() < MOST_KEYS_HELD) {
      seen.add(
          key instanceof Value.Bytes text
              ? Value.of(Hashes.of(text.value(), 0, text.value().length) + text.value().length)
              : key);
    } else {
      seenAll = false;
    }
  }
}
