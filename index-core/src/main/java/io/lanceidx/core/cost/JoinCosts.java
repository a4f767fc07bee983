package io.lanceidx.core.cost;

/**
 * Chooses whether the other side of a join is small enough to be collected, and handed to the
 * table's readers as a set of keys.
 */
public record JoinCosts(MemoryBudget driver, MemoryBudget executor) {
  /**
   * A row read ignores a join that has more keys than this, since each task would carry them all.
   */
  public static final int MOST_RUNTIME_KEYS = 100_000;

  /** No more rows than this are expected of a dimension. */
  private static final int MOST_KEYS = 1_000_000;

  /** Collecting this many rows takes a few milliseconds, whatever the size of the table. */
  private static final int FEW_ROWS = 65_536;

  /** Collecting a row costs as much as Spark's join spends on this many of the table's. */
  private static final int TABLE_ROWS_PER_ROW = 4;

  /**
   * Whether the side fits the heaps, and costs less to collect than Spark's join would.
   *
   * @param mostRows a bound on the other side's rows
   * @param likelyRows a guess at them
   */
  public boolean collects(long mostRows, long likelyRows, long rowBytes, long tableRows) {
    return (double) mostRows * (double) (rowBytes + MemoryBudget.GROUP_OVERHEAD_BYTES)
            <= (double) Math.min(driver.mostCompleteBytes(), executor.mostCompleteBytes())
        && likelyRows <= Math.min(MOST_KEYS, Math.max(FEW_ROWS, tableRows / TABLE_ROWS_PER_ROW));
  }
}
