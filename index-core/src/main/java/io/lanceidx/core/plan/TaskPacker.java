package io.lanceidx.core.plan;

import io.lanceidx.core.cost.TaskCosts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Packs fragments, in order, into few tasks of about equal work. One posting holds all fragments
 * and a task costs milliseconds to schedule, so a task a fragment would repeat both.
 */
final class TaskPacker {
  private TaskPacker() {}

  static List<List<FragmentPushdownPlan>> pack(
      List<FragmentPushdownPlan> plans,
      ToDoubleFunction<FragmentPushdownPlan> nanosOf,
      TaskCosts costs) {
    double[] nanos = plans.stream().mapToDouble(nanosOf).toArray();
    double total = Arrays.stream(nanos).sum();
    int tasks = costs.tasksFor(total);
    List<List<FragmentPushdownPlan>> partitions = new ArrayList<>();
    List<FragmentPushdownPlan> partition = new ArrayList<>();
    double done = 0;
    int task = 0;
    for (int i = 0; i < nanos.length; i++) {
      // A fragment goes to the task that its middle falls in.
      int owner = (int) ((done + nanos[i] / 2) / total * tasks);
      if (owner > task && !partition.isEmpty()) {
        partitions.add(partition);
        partition = new ArrayList<>();
      }
      task = Math.max(task, owner);
      partition.add(plans.get(i));
      done += nanos[i];
    }
    partitions.add(partition);
    return partitions;
  }
}
