package io.lanceidx.core.cost;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableLocation;
import java.time.Duration;
import java.util.List;

/**
 * Chooses how a query's work is cut into tasks, and how their rows are merged. It is the half of
 * the cost model that looks at a whole query.
 *
 * @param nanosPerRow the work for a row besides getting the columns of the filter and the groupings
 * @param leastTaskNanos less work than this does not pay for another task
 */
public record TaskCosts(CostModel model, double nanosPerRow, double leastTaskNanos) {
  /** The driver gives up on work that has taken this long, and runs a job. */
  public static final Duration DRIVER_BUDGET = Duration.ofSeconds(5);

  /**
   * It starts none that it expects to take longer than this. A JVM's first queries take twice what
   * is expected.
   */
  static final double MOST_EXPECTED_DRIVER_NANOS = 2e9;

  /** Longer tasks are cut, so that a slow or lost executor costs little. */
  private static final double MOST_TASK_NANOS = 2e9;

  /**
   * An aggregate must remove at least three rows in four to pay for making an object of each group.
   */
  private static final int LEAST_REDUCTION = 4;

  /** A second task brings a shuffle with it. */
  public static TaskCosts ofAggregates(CostModel model, int passes, long jointCounts) {
    return new TaskCosts(
        model,
        (double) jointCounts * Rates.JOINT_COUNT_PER_ROW,
        Rates.SHUFFLE + passes * Rates.MERGE_PER_AGGREGATE);
  }

  /** Spark's work on a row is not known, and is taken to cost as much as reading it. */
  public static TaskCosts ofRows(CostModel model, List<Column> read) {
    double bytes = read.stream().mapToLong(column -> column.type().estimatedWidth()).sum();
    return new TaskCosts(model, Rates.ROW_READ_PER_ROW + bytes * Rates.STORED_PER_BYTE, Rates.TASK);
  }

  /**
   * The same work, if it finds so many groups among the rows that making them takes much of the
   * time.
   */
  public TaskCosts finding(long groups, long rows) {
    return new TaskCosts(
        model, nanosPerRow + (double) groups * Rates.GROUP / (double) rows, leastTaskNanos);
  }

  /**
   * The warm time for one fragment. Never 0.
   *
   * @param columns how many columns the filter and the groupings need
   * @param columnNanosPerRow the warm time for a row of all of them
   */
  public double nanos(Fragment fragment, int columns, double columnNanosPerRow) {
    return 1
        + columns * Rates.CACHED_INDEX_PER_FRAGMENT
        + fragment.physicalRows() * (nanosPerRow + columnNanosPerRow);
  }

  /** Whole waves of tasks, and no more of them than the work pays for. */
  public int tasksFor(double totalNanos) {
    double waves = Math.max(1, Math.ceil(totalNanos / MOST_TASK_NANOS / model.parallelism()));
    return (int)
        Math.max(1, Math.min(waves * model.parallelism(), Math.floor(totalNanos / leastTaskNanos)));
  }

  /** Whether one task merges this many partial rows faster than a shuffle would spread them. */
  public boolean mergesInOneTask(long partialRows) {
    return (double) partialRows * Rates.MERGE_PER_ROW <= Rates.SHUFFLE;
  }

  /** Whether a reader can hold this many groups, or distinct values, until its end. */
  public boolean holdsAllGroups(long groups, long keyBytes) {
    return (double) groups * (double) (keyBytes + MemoryBudget.GROUP_OVERHEAD_BYTES)
        <= (double) model.memory().mostCompleteBytes();
  }

  /**
   * Whether the groups are so many, and the table so large, that Spark aggregates the rows faster.
   */
  public boolean barelyReduces(long likelyGroups, long rows) {
    return rows > MemoryBudget.ROWS_PER_SCAN / 2 && !reduces(likelyGroups, rows);
  }

  public static boolean reduces(long likelyGroups, long rows) {
    return likelyGroups <= rows / LEAST_REDUCTION;
  }

  /** Whether a column that may have this many values could change a choice by having fewer. */
  public static boolean isWorthSampling(long mostValues) {
    return !CostModel.isNarrow(mostValues);
  }

  /**
   * The work with what the store adds the first time: opening the data files, and bringing the
   * bytes from far away.
   */
  public static Estimate onStore(Estimate work, long storedFiles, TableLocation.Store store) {
    double first =
        store == TableLocation.Store.LOCAL
            ? (double) storedFiles * Rates.STORED_PER_FRAGMENT
            : (double) storedFiles * Rates.OPENING_REMOTE_FILE
                + (double) work.cachedBytes() * Rates.REMOTE_PER_BYTE;
    return work.plus(new Estimate(first, 0, 0));
  }

  /** Whether so many groups could change a choice if the selected rows were fewer. */
  public static boolean isWorthCounting(long likelyGroups) {
    return !CostModel.isNarrow(likelyGroups);
  }

  /**
   * The most that is gained by learning that so many groups are really few: a job, and the handling
   * of each.
   */
  public static double nanosAtStake(long likelyGroups) {
    return Rates.AGGREGATING_JOB + (double) likelyGroups * Rates.GROUP;
  }

  /** Whether the work of one task is small enough to do without a job. */
  public static boolean fitsDriver(Estimate work, MemoryBudget driver) {
    return work.coldNanos() <= MOST_EXPECTED_DRIVER_NANOS
        && work.cachedBytes() <= driver.cacheBytes();
  }
}
