package io.lanceidx.spark.read;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Sends each task of a table back to the executor that ran it before, and has its data in the
 * cache.
 *
 * <p>A task goes by its number, which an append at the table's end leaves alone. It ranks the
 * executors by a hash of both, and takes the first that has not got its share. So the loss of one
 * executor moves its own tasks and few others.
 */
final class TaskHomes {
  private TaskHomes() {}

  /** The preferred executor of each task, or an empty list if there are no executors. */
  static List<String> of(String table, int tasks, List<String> executors) {
    List<String> homes = new ArrayList<>();
    Map<String, Integer> load = new HashMap<>();
    for (int task = 0; task < tasks && !executors.isEmpty(); task++) {
      int share = task / executors.size() + 1;
      long seed = 31L * table.hashCode() + task;
      String home =
          executors.stream()
              .filter(executor -> load.getOrDefault(executor, 0) < share)
              .max(
                  Comparator.comparingLong(
                      executor ->
                          new SplittableRandom(seed << 32 ^ executor.hashCode()).nextLong()))
              .orElseThrow();
      load.merge(home, 1, Integer::sum);
      homes.add(home);
    }
    return homes;
  }
}
