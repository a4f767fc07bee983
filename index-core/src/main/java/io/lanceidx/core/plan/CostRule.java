package io.lanceidx.core.plan;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.table.IndexBinding;

/**
 * Index or column? A bitmap index on many keys, like any btree, is larger than its column, so a
 * query that needs most of it may do better to read the column.
 */
final class CostRule {
  /** An index below this size is always used. */
  static final long SMALL_INDEX_BYTES = 64 << 20;

  private static final int ORDINAL_BYTES = 4;
  private static final int KEY_BYTES = 64;

  /** With fewer rows a key than this, value counts are about as many as the rows. */
  private static final int FEWEST_ROWS_PER_KEY = 16;

  private CostRule() {}

  static boolean prefersIndex(
      Index index, IndexBinding binding, ColumnUse use, PlanOptions options) {
    if (options.indexUse() == PlanOptions.IndexUse.ALWAYS || index.bytes() < SMALL_INDEX_BYTES) {
      return true;
    }
    long rows = binding.rows();
    boolean keysRepeat = index.keyCount() * FEWEST_ROWS_PER_KEY <= rows;
    // Decoded, it is read once and then answers from memory; a column is read by every query.
    long decodedBytes = rows * ORDINAL_BYTES + index.keyCount() * KEY_BYTES;
    if (keysRepeat && decodedBytes <= options.cacheBytes() / 4) {
      return true;
    }
    double share =
        use.readsAllKeys()
            ? 1
            : Math.min(1, use.probes().stream().mapToDouble(index::shareRead).sum());
    double needed = share * (double) index.bytes();
    return (keysRepeat || !use.readsAllKeys())
        && needed * timesRead(needed, rows, options)
            <= (double) (rows * use.column().type().estimatedWidth());
  }

  /**
   * A column is read once, each task its own part. A posting holds all fragments, so every run
   * reads all of it, unless its executor has it cached.
   */
  private static double timesRead(double bytes, long rows, PlanOptions options) {
    double runs = Math.ceil((double) rows / (double) PlanOptions.rowsPerRun(options.cacheBytes()));
    return 2 * bytes <= (double) options.cacheBytes()
        ? Math.min(runs, options.parallelism())
        : runs;
  }
}
