package io.lanceidx.core.plan;

import io.lanceidx.core.aggregate.Pass;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.table.Column;
import java.util.ArrayList;
import java.util.List;

/**
 * Packs fragments, in order, into few partitions of about equal work. One posting holds all
 * fragments and a task costs milliseconds to schedule, so a task a fragment would repeat both. Work
 * is in rough nanoseconds of one warm core.
 *
 * @param columns how many columns the filter and the groupings need
 * @param nanosPerRow the work for a row besides getting those columns
 * @param leastTaskNanos less work than this does not pay for another task
 */
record Packer(int columns, double nanosPerRow, double leastTaskNanos) {
  private static final double INDEX_NANOS_PER_ROW = 0.5;
  private static final double INDEX_NANOS_PER_FRAGMENT = 5e3;
  private static final double STORED_NANOS_PER_ROW = 25;
  private static final double STORED_NANOS_PER_FRAGMENT = 1e6;
  private static final double JOINT_COUNT_NANOS_PER_ROW = 3;
  private static final double MOST_TASK_NANOS = 2e9;

  /** A second task brings a shuffle with it, and Spark generates code to merge each aggregate. */
  private static final double SHUFFLE_NANOS = 100e6;

  private static final double MERGE_NANOS_PER_PASS = 3e6;

  private static final double LEAST_ROW_TASK_NANOS = 10e6;

  static Packer forAggregates(int columns, List<Pass> passes) {
    long jointCounts =
        passes.stream()
            .filter(pass -> pass.detail() == Detail.COUNTS && pass.keys().size() > 1)
            .count();
    return new Packer(
        columns,
        (double) jointCounts * JOINT_COUNT_NANOS_PER_ROW,
        SHUFFLE_NANOS + passes.size() * MERGE_NANOS_PER_PASS);
  }

  /**
   * What Spark does with the rows is not known, and is taken to cost as much as one more column.
   */
  static Packer forRows(int filterColumns, List<Column> read) {
    double bytes = read.stream().mapToLong(column -> column.type().estimatedWidth()).sum();
    return new Packer(filterColumns, STORED_NANOS_PER_ROW + bytes, LEAST_ROW_TASK_NANOS);
  }

  List<List<FragmentPushdownPlan>> pack(List<FragmentPushdownPlan> plans, int parallelism) {
    double total = plans.stream().mapToDouble(this::nanos).sum();
    double waves = Math.max(1, Math.ceil(total / MOST_TASK_NANOS / parallelism));
    double tasks = Math.max(1, Math.min(waves * parallelism, Math.floor(total / leastTaskNanos)));

    List<List<FragmentPushdownPlan>> partitions = new ArrayList<>();
    List<FragmentPushdownPlan> partition = new ArrayList<>();
    double done = 0;
    int task = 0;
    for (FragmentPushdownPlan plan : plans) {
      // A fragment goes to the task that its middle falls in.
      int owner = (int) ((done + nanos(plan) / 2) / total * tasks);
      if (owner > task && !partition.isEmpty()) {
        partitions.add(partition);
        partition = new ArrayList<>();
      }
      task = Math.max(task, owner);
      partition.add(plan);
      done += nanos(plan);
    }
    partitions.add(partition);
    return partitions;
  }

  private double nanos(FragmentPushdownPlan plan) {
    double rows = plan.fragment().physicalRows();
    int indexed = plan.bindings().size();
    return 1
        + rows * nanosPerRow
        + indexed * (INDEX_NANOS_PER_FRAGMENT + rows * INDEX_NANOS_PER_ROW)
        + (columns - indexed) * (STORED_NANOS_PER_FRAGMENT + rows * STORED_NANOS_PER_ROW);
  }
}
