package io.lanceidx.core.plan;

/**
 * What planning depends on besides the table and the query.
 *
 * @param cacheBytes the size of an executor's index cache
 * @param parallelism how many tasks can run at once
 */
public record PlanOptions(IndexUse indexUse, long cacheBytes, int parallelism) {
  private static final long FEWEST_RUN_ROWS = 8 << 20;
  private static final long MOST_RUN_ROWS = 64 << 20;
  private static final long CACHE_BYTES_PER_ROW = 16;

  public enum IndexUse {
    NEVER,
    /** Unless a large index costs more than its column. */
    BY_COST,
    ALWAYS
  }

  /**
   * How many rows a task answers together, with a cache of this size. It holds a few bits for each,
   * and up to four bytes for each column that it decodes.
   */
  public static long rowsPerRun(long cacheBytes) {
    return Math.max(FEWEST_RUN_ROWS, Math.min(MOST_RUN_ROWS, cacheBytes / CACHE_BYTES_PER_ROW));
  }
}
