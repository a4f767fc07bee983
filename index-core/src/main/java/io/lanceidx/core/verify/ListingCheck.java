package io.lanceidx.core.verify;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.rows.FragmentState;
import io.lanceidx.core.rows.IndexedFragments;
import io.lanceidx.core.rows.LiveRows;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.rows.Words;
import io.lanceidx.core.table.Fragment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Checks that a bitmap or btree lists each live row exactly once. Released Lance versions have
 * written indexes that don't. It reads the whole index and no column, and holds two bits a row.
 */
public final class ListingCheck {
  /** The offsets that are listed twice or never. Deleted ones count, so it outlives a delete. */
  private record SuspectsKey(FileIdentity file, FragmentState fragment)
      implements IndexCache.Key<ImmutableRoaringBitmap> {
    @Override
    public long heapBytes(ImmutableRoaringBitmap suspects) {
      return 64 + suspects.getLongSizeInBytes();
    }
  }

  private ListingCheck() {}

  public static Set<Fragment> staleFragments(IndexedFragments on) {
    ReadContext context = on.context();
    List<SuspectsKey> keys =
        on.states().stream().map(state -> new SuspectsKey(on.index().file(), state)).toList();
    List<ImmutableRoaringBitmap> suspects = new ArrayList<>();
    keys.forEach(
        key ->
            Optional.ofNullable(context.cache().find(key, context.metrics()))
                .ifPresent(suspects::add));
    if (suspects.size() < keys.size()) {
      suspects.clear();
      suspects.addAll(findSuspects(on));
      for (int slot = 0; slot < keys.size(); slot++) {
        context.cache().put(keys.get(slot), suspects.get(slot));
      }
    }
    Set<Fragment> stale = new HashSet<>();
    for (int slot = 0; slot < keys.size(); slot++) {
      Fragment fragment = on.fragments().get(slot);
      if (!suspects.get(slot).isEmpty()
          && ImmutableRoaringBitmap.intersects(
              suspects.get(slot), LiveRows.of(fragment, context))) {
        stale.add(fragment);
      }
    }
    return stale;
  }

  private static List<ImmutableRoaringBitmap> findSuspects(IndexedFragments on) {
    long[][] seen = on.emptyWords();
    long[][] twice = on.emptyWords();
    if (on.index() instanceof BitmapIndex bitmap && on.isWalkedByFragment(bitmap)) {
      markWords(on, bitmap, seen, twice);
    } else {
      on.forEachListing(
          key -> 0,
          any ->
              (slot, offset) -> {
                twice[slot][offset >>> 6] |= seen[slot][offset >>> 6] & (1L << offset);
                Words.set(seen[slot], offset);
              });
    }
    List<ImmutableRoaringBitmap> suspects = new ArrayList<>();
    for (int slot = 0; slot < seen.length; slot++) {
      for (int word = 0; word < seen[slot].length; word++) {
        twice[slot][word] |= ~seen[slot][word];
      }
      MutableRoaringBitmap rows = Words.toBitmap(twice[slot]);
      rows.remove(on.fragments().get(slot).physicalRows(), 1L << 32);
      suspects.add(rows);
    }
    return suspects;
  }

  /** Dense postings are marked 64 rows at a time. */
  private static void markWords(
      IndexedFragments on, BitmapIndex bitmap, long[][] seen, long[][] twice) {
    PostingCursor cursor = new PostingCursor();
    on.forEach(
        bitmap.postings().all(IntStream.range(0, (int) bitmap.keyCount()).toArray()),
        chunk -> {
          for (int slot = 0; slot < seen.length; slot++) {
            for (Posting posting : chunk.parts()) {
              cursor.mark(posting, on.fragments().get(slot), seen[slot], twice[slot]);
            }
          }
        });
  }
}
