package io.lanceidx.core.cost;

import io.lanceidx.core.query.KeyBits;
import java.time.Duration;
import java.util.function.DoubleToLongFunction;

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
   * A dimension's values are held as Spark's rows, as the engine's, on their way to a task, and in
   * it.
   */
  private static final int COPIES_OF_DIMENSION = 4;

  /** What a dimension's row of this many bytes takes in all its forms. */
  public static long heapBytesOf(long rowBytes) {
    return COPIES_OF_DIMENSION * rowBytes + MemoryBudget.ROW_OVERHEAD_BYTES;
  }

  /** All counting of rows and keys for one query's plan stops after this long. */
  public static final Duration COUNTING_BUDGET = Duration.ofSeconds(2);

  /** Whether the driver may do this work while it plans, and hold the keys of so many rows. */
  public boolean affords(Estimate work, long keyRows) {
    return work.warmNanos() <= 2 * Rates.SHUFFLE
        && work.coldNanos() <= (double) COUNTING_BUDGET.toNanos() / 2
        && driver.mayCache((double) work.cachedBytes())
        && keyRows <= Math.min(KeyBits.MOST_KEYS, driver.mostScratchBytes() / (2 * Long.BYTES));
  }

  /**
   * Whether a side that has kept this many of its rows is likely to rule out some of the other
   * side's.
   */
  public static boolean narrows(long rows, long allRows) {
    return 4 * rows <= 3 * allRows;
  }

  /**
   * Whether finding one side's keys costs less than Spark would spend on this many values of the
   * other side.
   */
  public static boolean paysToSendKeys(Estimate finding, double values) {
    return finding.warmNanos() + Rates.CENSUS <= values * Rates.JOIN_PER_VALUE;
  }

  /** The same where the keys may take the place of the join, and so save a job too. */
  public static boolean paysToReplaceJoin(Estimate finding, double values) {
    return finding.warmNanos() <= values * Rates.JOIN_PER_VALUE + Rates.AGGREGATING_JOB;
  }

  /** Whether so many rows are worth making fewer before a join. */
  public static boolean areMany(long rows) {
    return rows > FEW_ROWS;
  }

  /** Whether to count which of so many rows pass a filter, though the scan will test them again. */
  public static boolean paysToCount(long rows, double nanosAtStake) {
    return (double) rows * Rates.CENSUS_PER_ROW <= nanosAtStake;
  }

  /** The heap for all dimensions of one aggregate. */
  public long mostDimensionBytes() {
    return Math.min(driver.mostCompleteBytes(), executor.mostCompleteBytes());
  }

  /**
   * Whether the side fits the heaps, and costs less to collect than Spark's join would.
   *
   * @param mostRows a bound on the other side's rows
   * @param likelyRows a guess at them
   * @param tableRows a bound on the table's rows, given the nanoseconds that counting them could
   *     save
   */
  public boolean collects(
      long mostRows, long likelyRows, long rowBytes, DoubleToLongFunction tableRows) {
    return (double) mostRows * (double) (rowBytes + MemoryBudget.GROUP_OVERHEAD_BYTES)
            <= (double) mostDimensionBytes()
        && (likelyRows <= FEW_ROWS
            || likelyRows
                <= Math.min(
                    MOST_KEYS,
                    tableRows.applyAsLong(
                            (double) likelyRows * TABLE_ROWS_PER_ROW * Rates.JOIN_PER_VALUE)
                        / TABLE_ROWS_PER_ROW));
  }
}
