package io.lanceidx.core.plan;

import io.lanceidx.core.cost.TaskCosts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Packs fragments, in order, into few tasks of about equal work. A posting holds all fragments of
 * its segment and a task costs milliseconds to schedule, so a task a fragment would repeat both.
 * For the same reason, a task takes a segment whole.
 */
final class TaskPacker {
  /** A segment is cut after all if it has more work than this many tasks should have. */
  private static final double MOST_SHARES_UNCUT = 1.5;

  private TaskPacker() {}

  static List<List<FragmentPushdownPlan>> pack(
      List<FragmentPushdownPlan> plans,
      ToDoubleFunction<FragmentPushdownPlan> nanosOf,
      TaskCosts costs) {
    double total = plans.stream().mapToDouble(nanosOf).sum();
    int tasks = costs.tasksFor(total);
    List<List<FragmentPushdownPlan>> partitions = new ArrayList<>();
    List<FragmentPushdownPlan> partition = new ArrayList<>();
    double done = 0;
    int task = 0;
    for (List<FragmentPushdownPlan> piece :
        pieces(plans, nanosOf, MOST_SHARES_UNCUT * total / tasks)) {
      // A piece goes to the task that its middle falls in.
      double nanos = piece.stream().mapToDouble(nanosOf).sum();
      int owner = (int) ((done + nanos / 2) / total * tasks);
      if (owner > task && !partition.isEmpty()) {
        partitions.add(partition);
        partition = new ArrayList<>();
      }
      task = Math.max(task, owner);
      partition.addAll(piece);
      done += nanos;
    }
    partitions.add(partition);
    return partitions;
  }

  /**
   * Neighbours that use the same segments are one piece. Any other fragment is a piece of its own.
   */
  private static List<List<FragmentPushdownPlan>> pieces(
      List<FragmentPushdownPlan> plans,
      ToDoubleFunction<FragmentPushdownPlan> nanosOf,
      double mostNanos) {
    List<List<FragmentPushdownPlan>> pieces = new ArrayList<>();
    for (int first = 0, end = 1; end <= plans.size(); end++) {
      List<IndexAccess> indexes = plans.get(first).indexes();
      if (end == plans.size() || !plans.get(end).indexes().equals(indexes)) {
        List<FragmentPushdownPlan> alike = plans.subList(first, end);
        if (indexes.isEmpty() || alike.stream().mapToDouble(nanosOf).sum() > mostNanos) {
          alike.forEach(plan -> pieces.add(List.of(plan)));
        } else {
          pieces.add(alike);
        }
        first = end;
      }
    }
    return pieces;
  }
}
