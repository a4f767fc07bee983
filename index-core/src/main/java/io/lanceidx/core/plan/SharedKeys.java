package io.lanceidx.core.plan;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.index.PageSummary;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * Bounds the keys of several segments together. They mostly have the same ones, which only their
 * keys can show.
 */
final class SharedKeys {
  private record Key(List<FileIdentity> segments) implements ReadCache.Key<Long> {
    @Override
    public long heapBytes(Long keys) {
      return 200L * segments.size();
    }
  }

  private SharedKeys() {}

  /**
   * The keys of bitmaps are counted, if they are few. Btrees of whole numbers have no more than
   * their range.
   */
  static long mostIn(ReadCache cache, List<Index> segments) {
    long sum = segments.stream().mapToLong(Index::keyCount).sum();
    if (segments.size() > 1 && segments.stream().allMatch(BtreeIndex.class::isInstance)) {
      return (long)
          Math.min(
              (double) sum,
              inRangeOf(
                  segments.stream()
                      .flatMap(segment -> ((BtreeIndex) segment).summaries().stream())
                      .toList()));
    }
    double bytes =
        segments.stream()
            .mapToDouble(segment -> (double) segment.keyCount() * (double) segment.keyBytes())
            .sum();
    if (segments.size() < 2
        || bytes > MemoryBudget.CHUNK_BYTES
        || !segments.stream().allMatch(BitmapIndex.class::isInstance)) {
      return sum;
    }
    try {
      return cache.get(
          new Key(segments.stream().map(Index::file).toList()),
          new ReadMetrics(),
          () ->
              segments.stream()
                  .flatMap(segment -> ((BitmapIndex) segment).keys().stream())
                  .distinct()
                  .count());
    } catch (UnusableFileException leftToTheReaders) {
      return sum;
    }
  }

  /** Each row of a page with other bounds, or with none, may have a key of its own. So may NULL. */
  private static double inRangeOf(List<PageSummary> pages) {
    LongSummaryStatistics range = new LongSummaryStatistics();
    long others = 1;
    for (PageSummary page : pages) {
      Bounds bounds = page.bounds().orElse(null);
      if (bounds != null
          && bounds.least() instanceof Value.Int64 least
          && bounds.greatest() instanceof Value.Int64 greatest) {
        range.accept(least.value());
        range.accept(greatest.value());
      } else {
        others += page.rows() - page.nullRows();
      }
    }
    long span =
        range.getCount() == 0 ? 0 : range.getMax() - range.getMin(); // Negative if it overflows.
    return span < 0 ? Double.POSITIVE_INFINITY : (double) span + 1 + (double) others;
  }
}
