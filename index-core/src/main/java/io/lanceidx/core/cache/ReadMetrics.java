package io.lanceidx.core.cache;

import java.util.EnumMap;
import java.util.Map;

/** What one reader did. */
public final class ReadMetrics {
  public enum Counter {
    METADATA_FRAGMENTS("metadataFragments", "fragments answered from metadata"),
    INDEX_FRAGMENTS("indexFragments", "fragments answered from indexes"),
    SCAN_FRAGMENTS("scanFragments", "fragments scanned"),
    INDEX_BYTES("indexBytesRead", "index bytes read"),
    ROWS_SCANNED("rowsScanned", "rows scanned"),
    CACHE_HITS("cacheHits", "index cache hits"),
    CACHE_MISSES("cacheMisses", "index cache misses");

    private final String key;
    private final String description;

    Counter(String key, String description) {
      this.key = key;
      this.description = description;
    }

    public String key() {
      return key;
    }

    public String description() {
      return description;
    }
  }

  private final Map<Counter, Long> counts = new EnumMap<>(Counter.class);

  public synchronized void add(Counter counter, long amount) {
    counts.merge(counter, amount, Long::sum);
  }

  public synchronized long get(Counter counter) {
    return counts.getOrDefault(counter, 0L);
  }
}
