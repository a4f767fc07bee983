package io.lanceidx.core.cache;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import java.time.Duration;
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
public final class ReadCache {
  private static final int ENTRY_OVERHEAD_BYTES = 160;
  private static final int SHARE_OF_DEAR = 16;

  /** The key of a {@code V}. */
  public interface Key<V> {
    long heapBytes(V value);

    /**
     * Whether the value is small and takes long to work out again, as the verdict of a check does.
     */
    default boolean isDear() {
      return false;
    }
  }

  private final LeastRecentlyUsed plain = new LeastRecentlyUsed();

  /**
   * These leave only when they take more than their share, so a pass over a large index does not
   * cost them.
   */
  private final LeastRecentlyUsed dear = new LeastRecentlyUsed();

  private volatile long capacityBytes;
  private final Cache<Object, ReentrantLock> locks =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  private final Cache<Long, Boolean> reserved =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterWrite(Duration.ofMinutes(30))
          .build();

  public ReadCache(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  /** The capacity in a JVM with this much heap, unless one is set. */
  public static long defaultCapacity(long heapBytes) {
    return heapBytes / 4;
  }

  public long capacityBytes() {
    return capacityBytes;
  }

  /**
   * Sizes the cache for the most that anyone has asked for in the last half hour. All sessions of a
   * JVM share it, and one that asks for little must not flush the entries of another.
   */
  public synchronized void reserve(long capacityBytes) {
    reserved.put(capacityBytes, true);
    this.capacityBytes = reserved.asMap().keySet().stream().reduce(capacityBytes, Math::max);
    trim();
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
    Object value = (key.isDear() ? dear : plain).find(key);
    if (value == null) {
      return null;
    }
    metrics.add(Counter.CACHE_HITS, 1);
    return (V) value;
  }

  public <V> void put(Key<V> key, V value) {
    long bytes = ENTRY_OVERHEAD_BYTES + key.heapBytes(value);
    if (bytes <= capacityBytes) {
      (key.isDear() ? dear : plain).put(key, value, bytes);
      trim();
    }
  }

  private void trim() {
    long capacity = capacityBytes;
    plain.trimTo(capacity - dear.trimTo(capacity / SHARE_OF_DEAR));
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
