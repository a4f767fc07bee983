package io.lanceidx.core.cache;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds what never changes once written: keys, postings, decoded columns, deletion vectors,
 * verdicts. It never holds a query's result.
 *
 * <p>Entries are immutable heap objects, so one that is evicted while in use lives on until its
 * reader lets go. Keys name files, never a path and a version: tables get dropped and recreated.
 */
public final class IndexCache {
  private static final int ENTRY_OVERHEAD_BYTES = 160;
  private static final int BYTES_PER_WEIGHT = 32;
  private static final IndexCache SHARED =
      new IndexCache(defaultCapacity(Runtime.getRuntime().maxMemory()));

  /** The key of a {@code V}. */
  public interface Key<V> {
    long heapBytes(V value);

    /** Whether the value is small and takes long to work out again, as the verdict of a check does. */
    default boolean isDear() {
      return false;
    }
  }

  private record Entry(Object value, long bytes) {}

  private final Cache<Key<?>, Entry> entries;
  private final Policy.Eviction<Key<?>, Entry> eviction;
  private final Policy.FixedExpiration<Key<?>, Entry> recency;
  private final Cache<Object, ReentrantLock> locks =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  private final Cache<Long, Boolean> reserved =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterWrite(Duration.ofMinutes(30))
          .build();

  public IndexCache(long capacityBytes) {
    entries =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterAccess(Duration.ofDays(1))
            .maximumWeight(capacityBytes / BYTES_PER_WEIGHT)
            .<Key<?>, Entry>weigher((key, entry) -> (int) (entry.bytes() / BYTES_PER_WEIGHT))
            .build();
    eviction = entries.policy().eviction().orElseThrow();
    recency = entries.policy().expireAfterAccess().orElseThrow();
  }

  public static IndexCache shared() {
    return SHARED;
  }

  /** The capacity in a JVM with this much heap, unless one is set. */
  public static long defaultCapacity(long heapBytes) {
    return heapBytes / 4;
  }

  public long capacityBytes() {
    return eviction.getMaximum() * BYTES_PER_WEIGHT;
  }

  /**
   * Sizes the cache for the most that anyone has asked for in the last half hour. All sessions of a
   * JVM share it, and one that asks for little must not flush the entries of another.
   */
  public synchronized void reserve(long capacityBytes) {
    reserved.put(capacityBytes, true);
    long most = reserved.asMap().keySet().stream().reduce(capacityBytes, Math::max);
    eviction.setMaximum(most / BYTES_PER_WEIGHT);
  }

  /** The cached value, or the loader's. Threads that want the same key wait for one load. */
  public <V> V get(Key<V> key, ReadMetrics metrics, Supplier<V> loader) {
    V cached = find(key, metrics);
    if (cached != null) {
      return cached;
    }
    return exclusively(
        key,
        () -> {
          V value = find(key, metrics);
          if (value == null) {
            metrics.add(Counter.CACHE_MISSES, 1);
            value = loader.get();
            put(key, value);
          }
          return value;
        });
  }

  /** The cached value, if there is one. Counts a hit; the caller that loads counts the miss. */
  @SuppressWarnings("unchecked") // put() stores only a V under a Key<V>.
  public <V> @Nullable V find(Key<V> key, ReadMetrics metrics) {
    Entry entry = entries.getIfPresent(key);
    if (entry == null) {
      return null;
    }
    metrics.add(Counter.CACHE_HITS, 1);
    return (V) entry.value();
  }

  public <V> void put(Key<V> key, V value) {
    Entry entry = new Entry(value, ENTRY_OVERHEAD_BYTES + key.heapBytes(value));
    if (entry.bytes() <= capacityBytes()) {
      makeRoom(entry.bytes() / BYTES_PER_WEIGHT);
      entries.put(key, entry);
    }
  }

  /**
   * Drops the entries that were used longest ago, but not the dear ones. Caffeine alone would drop the new one in favour
   * of any that was used more often, so that a new query would read everything again for many runs.
   */
  private void makeRoom(long weight) {
    long excess = eviction.weightedSize().orElseThrow() + weight - eviction.getMaximum();
    if (excess > 0) {
      entries.invalidateAll(recency.oldest(oldest -> keysWeighing(excess, oldest.iterator())));
    }
  }

  private static List<Key<?>> keysWeighing(
      long weight, Iterator<Policy.CacheEntry<Key<?>, Entry>> oldest) {
    List<Key<?>> keys = new ArrayList<>();
    for (long found = 0; found < weight && oldest.hasNext(); ) {
      Policy.CacheEntry<Key<?>, Entry> entry = oldest.next();
      if (!entry.getKey().isDear()) {
        keys.add(entry.getKey());
        found += entry.weight();
      }
    }
    return keys;
  }

  /** Runs the work while no other thread runs any for an equal subject. */
  public <V> V exclusively(Object subject, Supplier<V> work) {
    ReentrantLock lock = requireNonNull(locks.get(subject, any -> new ReentrantLock()));
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for another reader.");
    }
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }
}
