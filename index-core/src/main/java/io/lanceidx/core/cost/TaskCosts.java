package io.lanceidx.core.cost;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import java.util.List;

/**
 * Chooses how a query's work is cut into tasks, and how their rows are merged. It is the half of the
 * cost model that looks at a whole query.
 *
 * @param columns how many columns the filter and the groupings need
 * @param nanosPerRow the work for a row besides getting those columns
 * @param leastTaskNanos less work than this does not pay for another task
 */
public record TaskCosts(CostModel model, int columns, double nanosPerRow, double leastTaskNanos) {
  /** Longer tasks are cut, so that a slow or lost executor costs little. */
  private static final double MOST_TASK_NANOS = 2e9;

  /** A reader aggregates stored values more slowly than Spark. Up to this long, nobody notices. */
  private static final double NEGLIGIBLE_STORED_NANOS = 290e6;

  /** An aggregate must remove at least three rows in four, or indexes answer three in four, to pay. */
  private static final int LEAST_REDUCTION = 4;

  /** A second task brings a shuffle with it. */
  public static TaskCosts ofAggregates(CostModel model, int columns, int passes, long jointCounts) {
    return new TaskCosts(model, columns, (double) jointCounts * Rates.JOINT_COUNT_PER_ROW, Rates.SHUFFLE + passes * Rates.MERGE_PER_AGGREGATE);
  }

  /** What Spark does with the rows is not known, and is taken to cost as much as one more column. */
  public static TaskCosts ofRows(CostModel model, int filterColumns, List<Column> read) {
    double bytes = read.stream().mapToLong(column -> column.type().estimatedWidth()).sum();
    return new TaskCosts(model, filterColumns, Rates.STORED_PER_ROW + bytes * Rates.STORED_PER_BYTE, Rates.TASK);
  }

  /** The warm time for one fragment, of whose columns {@code indexed} come from indexes. Never 0. */
  public double nanos(Fragment fragment, int indexed) {
    double rows = fragment.physicalRows();
    return 1
        + rows * nanosPerRow
        + indexed * (Rates.CACHED_INDEX_PER_FRAGMENT + rows * Rates.CACHED_INDEX_PER_ROW)
        + (columns - indexed) * storedNanos(rows, 1);
  }

  /** Whole waves of tasks, and no more of them than the work pays for. */
  public int tasksFor(double totalNanos) {
    double waves = Math.max(1, Math.ceil(totalNanos / MOST_TASK_NANOS / model.parallelism()));
    return (int) Math.max(1, Math.min(waves * model.parallelism(), Math.floor(totalNanos / leastTaskNanos)));
  }

  /** Whether one task merges this many partial rows faster than a shuffle would spread them. */
  public boolean mergesInOneTask(long partialRows) {
    return (double) partialRows * Rates.MERGE_PER_ROW <= Rates.SHUFFLE;
  }

  /** Whether a reader can hold this many groups, or distinct values, until its end. */
  public boolean holdsAllGroups(long groups, long keyBytes) {
    return mergesInOneTask(groups * LEAST_REDUCTION)
        && (double) groups * (double) (keyBytes + MemoryBudget.GROUP_OVERHEAD_BYTES) <= (double) model.memory().mostCompleteBytes();
  }

  /** Whether it pays to aggregate in the reader although these fragments' values come from storage. */
  public boolean toleratesStored(List<Fragment> stored, long rows) {
    long storedRows = stored.stream().mapToLong(Fragment::liveRows).sum();
    return (storedRows <= CostModel.ROWS_PER_SCAN && storedNanos((double) storedRows, stored.size()) <= NEGLIGIBLE_STORED_NANOS)
        || LEAST_REDUCTION * storedRows <= rows;
  }

  /** Whether a large table is likely to give nearly as many groups as it has rows. */
  public boolean barelyReduces(long likelyGroups, long rows) {
    return rows > MemoryBudget.FEWEST_ROWS_TOGETHER && LEAST_REDUCTION * likelyGroups > rows;
  }

  private static double storedNanos(double rows, int fragments) {
    return fragments * Rates.STORED_PER_FRAGMENT + rows * Rates.STORED_PER_ROW;
  }
}
