package io.lanceidx.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskHomesTest {
  private static final List<String> EXECUTORS =
      IntStream.range(0, 8).mapToObj(id -> "executor_host_" + id).toList();

  @Test
  void givesEveryExecutorItsShare() {
    List<String> homes = TaskHomes.of("table", 32, EXECUTORS);

    assertThat(EXECUTORS)
        .allSatisfy(executor -> assertThat(Collections.frequency(homes, executor)).isEqualTo(4));
    assertThat(TaskHomes.of("table", 32, List.of())).isEmpty();
  }

  @Test
  void movesNoTaskWhenMoreAreAdded() {
    assertThat(TaskHomes.of("table", 40, EXECUTORS).subList(0, 32))
        .isEqualTo(TaskHomes.of("table", 32, EXECUTORS));
  }

  @Test
  void leavesMostTasksAtHomeWhenAnExecutorIsLost() {
    List<String> before = TaskHomes.of("table", 64, EXECUTORS);
    List<String> after = TaskHomes.of("table", 64, EXECUTORS.subList(1, 8));

    assertThat(
            IntStream.range(0, 64).filter(task -> before.get(task).equals(after.get(task))).count())
        .isGreaterThan(32);
  }
}
