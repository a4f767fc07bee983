package io.lanceidx.core.cache;

import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Entries in the order of their last use. Caffeine is not used for this: it drops a new entry in
 * favour of any that was used more often, so a new query would read its indexes again on every run.
 */
final class LeastRecentlyUsed {
  private static final long MOST_IDLE_NANOS = Duration.ofDays(1).toNanos();

  private static final class Entry {
    final Object value;
    final long bytes;
    long usedAt = System.nanoTime();

    Entry(Object value, long bytes) {
      this.value = value;
      this.bytes = bytes;
    }
  }

  private final Map<Object, Entry> entries =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private long bytes;

  synchronized @Nullable Object find(Object key) {
    Entry entry = entries.get(key);
    if (entry == null) {
      return null;
    }
    entry.usedAt = System.nanoTime();
    return entry.value;
  }

  synchronized void put(Object key, Object value, long size) {
    Entry replaced = entries.put(key, new Entry(value, size));
    bytes += size - (replaced == null ? 0 : replaced.bytes);
  }

  /**
   * Drops the oldest entries until the rest fit, and any that a day has not used. Returns what is
   * left.
   */
  synchronized long trimTo(long mostBytes) {
    long now = System.nanoTime();
    for (Iterator<Entry> oldest = entries.values().iterator(); oldest.hasNext(); ) {
      Entry entry = oldest.next();
      if (bytes <= mostBytes && now - entry.usedAt < MOST_IDLE_NANOS) {
        break;
      }
      oldest.remove();
      bytes -= entry.bytes;
    }
    return bytes;
  }
}
