package io.lanceidx.core.verify;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.IndexPartReader;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.rowid.FragmentState;
import io.lanceidx.core.segment.OpenSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Checks that a bitmap or btree lists each live row exactly once. Released Lance versions have
 * written indexes that don't. It reads the whole index and no column, and holds two bits a row.
 */
public final class ListingCheck {
  /**
   * The cache key of a fragment's suspects: the offsets that are listed twice or never. Deleted
   * rows are included, so the entry stays valid after a delete.
   */
  private record SuspectsKey(FileIdentity file, FragmentState fragment)
      implements ReadCache.Key<ImmutableRoaringBitmap> {
    @Override
    public long heapBytes(ImmutableRoaringBitmap suspects) {
      return 64 + suspects.getLongSizeInBytes();
    }

    @Override
    public boolean isDear() {
      return true;
    }
  }

  private ListingCheck() {}

  public static Set<Fragment> staleFragments(OpenSegment segment) {
    return staleFragments(segment, () -> findSuspects(segment));
  }

  /**
   * The fragments with a live row that is listed twice or never, for a caller that reads the whole
   * index anyway and so can supply each fragment's suspects.
   */
  public static Set<Fragment> staleFragments(
      OpenSegment segment, Supplier<List<ImmutableRoaringBitmap>> findSuspects) {
    ReadContext context = segment.context();
    List<SuspectsKey> keys =
        segment.states().stream()
            .map(state -> new SuspectsKey(segment.index().file(), state))
            .toList();
    List<ImmutableRoaringBitmap> suspects = new ArrayList<>();
    keys.forEach(
        key ->
            Optional.ofNullable(context.cache().find(key, context.metrics()))
                .ifPresent(suspects::add));
    if (suspects.size() < keys.size()) {
      suspects.clear();
      suspects.addAll(findSuspects.get());
      for (int slot = 0; slot < keys.size(); slot++) {
        context.cache().put(keys.get(slot), suspects.get(slot));
      }
    }
    Set<Fragment> stale = new HashSet<>();
    for (int slot = 0; slot < keys.size(); slot++) {
      Fragment fragment = segment.fragments().get(slot);
      if (!suspects.get(slot).isEmpty()
          && ImmutableRoaringBitmap.intersects(
              suspects.get(slot), LiveRows.of(fragment, context))) {
        stale.add(fragment);
      }
    }
    return stale;
  }

  private static List<ImmutableRoaringBitmap> findSuspects(OpenSegment segment) {
    long[][] seen = segment.emptyWords();
    long[][] twice = segment.emptyWords();
    if (segment.index() instanceof BitmapIndex bitmap && segment.isWalkedByFragment(bitmap)) {
      markWords(segment, bitmap, seen, twice);
    } else {
      segment.forEachListing(
          key -> 0,
          any ->
              (slot, offset) -> {
                twice[slot][offset >>> 6] |= seen[slot][offset >>> 6] & (1L << offset);
                BitWords.set(seen[slot], offset);
              });
    }
    List<ImmutableRoaringBitmap> suspects = new ArrayList<>();
    for (int slot = 0; slot < seen.length; slot++) {
      for (int word = 0; word < seen[slot].length; word++) {
        twice[slot][word] |= ~seen[slot][word];
      }
      MutableRoaringBitmap rows = BitWords.toBitmap(twice[slot]);
      rows.remove(segment.fragments().get(slot).physicalRows(), 1L << 32);
      suspects.add(rows);
    }
    return suspects;
  }

  /**
   * Dense postings are marked 64 rows at a time. Another thread marks each chunk while this one
   * reads the next.
   */
  private static void markWords(
      OpenSegment segment, BitmapIndex bitmap, long[][] seen, long[][] twice) {
    PostingCursor cursor = new PostingCursor();
    CompletableFuture<Void> marking = CompletableFuture.completedFuture(null);
    for (IndexPartReader.Chunk<Posting> chunk :
        bitmap.postings().all(IntStream.range(0, (int) bitmap.keyCount()).toArray())) {
      segment.context().checkCancelled().run();
      marking.join();
      marking =
          CompletableFuture.runAsync(
              () -> {
                for (int slot = 0; slot < seen.length; slot++) {
                  for (Posting posting : chunk.parts()) {
                    cursor.mark(posting, segment.fragments().get(slot), seen[slot], twice[slot]);
                  }
                }
              });
    }
    marking.join();
  }
}
