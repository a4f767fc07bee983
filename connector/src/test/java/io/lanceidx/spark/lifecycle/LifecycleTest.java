package io.lanceidx.spark.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.lanceidx.spark.testing.TestSpark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Takes tables of random shapes through random changes, the connector's and another tool's. After
 * each, every version, tag and branch must read as a model says, and the tool's searches must find
 * their rows.
 *
 * <p>{@code -Dlanceidx.lives=1-200} chooses the seeds.
 */
@Tag("slow")
class LifecycleTest {
  private static final int STEPS = 18;

  @AfterEach
  void restoreSession() {
    TestSpark.restoreActiveSession();
  }

  @ParameterizedTest
  @MethodSource("io.lanceidx.spark.lifecycle.OtherTool#installed")
  void nothingIsLostBeside(String name) throws IOException {
    String[] seeds = System.getProperty("lanceidx.lives", "1-2").split("-", -1);
    Map<String, Integer> landed = new TreeMap<>();
    List<AssertionError> failures = new ArrayList<>();
    try (OtherTool tool = OtherTool.start(name)) {
      for (long seed = Long.parseLong(seeds[0]);
          seed <= Long.parseLong(seeds[seeds.length - 1]);
          seed++) {
        Life life = new Life(seed, tool, landed, shape -> shape);
        try {
          life.live(STEPS);
        } catch (Exception | AssertionError failure) {
          failures.add(
              new AssertionError("Seed %d: %s%n%s".formatted(seed, life, failure), failure));
        }
      }
    }
    System.out.println("Steps that took effect beside " + name + ": " + landed);
    assertAll(
        failures.stream()
            .map(
                failure ->
                    () -> {
                      throw failure;
                    }));
    assertThat(landed).containsKeys("their append", "their index");
  }

  /** LanceDB has a table with stable row ids and one without. The other two share them out. */
  @ParameterizedTest
  @MethodSource("io.lanceidx.spark.lifecycle.OtherTool#installed")
  void itsSearchesFindTheChangedRows(String name) throws IOException {
    try (OtherTool tool = OtherTool.start(name)) {
      assertAll(
          Stream.of(false, true)
              .filter(stable -> name.equals("LanceDB") || stable == name.equals("lance-core"))
              .map(
                  stable ->
                      () -> {
                        Life life =
                            new Life(
                                1,
                                tool,
                                new TreeMap<>(),
                                shape -> shape.withJustSearchedColumns(stable));
                        assertThatCode(life::changeSearchedRows)
                            .as(life::toString)
                            .doesNotThrowAnyException();
                      }));
    }
  }
}
