package io.lanceidx.core.cost;

import io.lanceidx.core.cache.ReadCache;

/**
 * How much heap each structure of a task may take. These are limits that were chosen, not times
 * that were measured: together they let two tasks and the cache run in a 512 MB heap.
 *
 * @param heapBytes of an executor
 * @param cacheBytes of its cache
 */
public record MemoryBudget(long heapBytes, long cacheBytes) {
  /** What is read, copied or buffered at a time: a batch of rows, a chunk of postings. */
  public static final long CHUNK_BYTES = 16 << 20;

  /**
   * Lance buffers all of a read in native memory. Small local reads reuse that memory, which is
   * several times faster than mapping more. An object store gets a whole chunk, for fewer requests.
   */
  public static final long LOCAL_READ_BYTES = 4 << 20;

  /** Small fragments share a scan, up to this many rows. */
  public static final int ROWS_PER_SCAN = 1 << 20;

  /** A batch of narrow rows has no more rows than this, and one of huge rows no fewer than that. */
  private static final int MOST_BATCH_ROWS = 32_768;

  private static final int FEWEST_BATCH_ROWS = 16;

  /** A table with a counter for every combination of ordinals has at most this many. */
  public static final int MOST_DENSE_COUNTERS = (int) (CHUNK_BYTES / Long.BYTES);

  /** A hashed table of combinations is emptied at this many. */
  public static final int MOST_HASHED_COUNTERS = 1 << 20;

  /** How many rows the decoder holds back, to place them a fragment at a time. */
  public static final int MOST_WAITING_ROWS = (int) (CHUNK_BYTES / Long.BYTES);

  /** What a group takes besides its keys: a map entry, two lists and its states. */
  public static final int GROUP_OVERHEAD_BYTES = 200;

  /** What a row that the driver holds takes besides its bytes: an object, an array and a place. */
  public static final int ROW_OVERHEAD_BYTES = 64;

  /** What a field of such a row takes as an object of its own, without the bytes of a string. */
  public static final int BOXED_FIELD_BYTES = 32;

  /** Fewer rows than this are not worth reading an index again for. */
  public static final long FEWEST_ROWS_TOGETHER = 8 << 20;

  /** Leaves room to grow by half within Java's largest array. */
  private static final long MOST_ARRAY_BYTES = 1 << 30;

  private static final long MOST_ROWS_TOGETHER = 64 << 20;

  /** A row takes a few bits of masks, and up to four bytes in each of a few decoded columns. */
  private static final long CACHE_BYTES_PER_ROW = 16;

  /** This JVM's. */
  public static MemoryBudget of(ReadCache cache) {
    return new MemoryBudget(Runtime.getRuntime().maxMemory(), cache.capacityBytes());
  }

  /** How many rows a task answers together. */
  public long rowsTogether() {
    return Math.max(
        FEWEST_ROWS_TOGETHER, Math.min(MOST_ROWS_TOGETHER, cacheBytes / CACHE_BYTES_PER_ROW));
  }

  /** How many rows of small fragments are decoded from one scan, and then held together. */
  public long rowsPerSharedScan(long rowBytes) {
    return Math.min(ROWS_PER_SCAN, mostScratchBytes() / rowBytes);
  }

  /** Whether two fragments may be decoded at once, if the column takes this much in each. */
  public boolean decodesSideBySide(long bytes) {
    return 2 * bytes <= mostScratchBytes();
  }

  /** How many rows a task compares with an index together, at four bytes each. */
  public long rowsCompared() {
    return Math.min(
        rowsTogether(), Math.max(FEWEST_ROWS_TOGETHER, mostScratchBytes() / Integer.BYTES));
  }

  /**
   * Whether a pass over this much may be cached. A larger one would flush the cache, and goes
   * around it.
   */
  public boolean mayCache(double bytes) {
    return 2 * bytes <= (double) cacheBytes;
  }

  /** Whether a decoded index stays cached beside the postings that it was decoded from. */
  public boolean keepsDecoded(long bytes) {
    return mayCache(2.0 * (double) bytes);
  }

  /**
   * The keys of one index, where all are held at once. An index with more gives way to its column.
   */
  public long mostKeyBytes() {
    return heapBytes / 8;
  }

  /**
   * What one column holds while it is read: the rows that a filter's tests have found, or a
   * dictionary.
   */
  public long mostScratchBytes() {
    return Math.min(heapBytes / 16, MOST_ARRAY_BYTES);
  }

  /** The groups of a task that gives the final answer, and so can't emit any early. */
  public long mostCompleteBytes() {
    return heapBytes / 8;
  }

  public static int batchRows(long rowBytes) {
    return (int) Math.max(FEWEST_BATCH_ROWS, Math.min(MOST_BATCH_ROWS, CHUNK_BYTES / rowBytes));
  }
}
