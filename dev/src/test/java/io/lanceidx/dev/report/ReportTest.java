package io.lanceidx.dev.report;

import static io.lanceidx.dev.engine.Contender.FLOOR;
import static io.lanceidx.dev.engine.Contender.LANCE_IDX;
import static io.lanceidx.dev.engine.Contender.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.report.Measurement.Time;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void differentAnswersFail() {
    Results results = results(run(LANCE_IDX, "[7]", 1, 1), run(PARQUET, "[8]", 1, 1));
    assertThatThrownBy(() -> Agreement.check(results))
        .hasMessageContainingAll("SELECT a", "lance-idx", "[7]", "Spark on Parquet", "[8]");
  }

  @Test
  void theFloorIsNotCompared() {
    Results results =
        results(run(LANCE_IDX, "[7]", 1, 1), run(PARQUET, "[7]", 1, 1), run(FLOOR, "[0]", 1, 1));
    assertThat(Agreement.check(results)).isEqualTo("The answers of 2 contenders agree.");
  }

  @Test
  void targetsAreGeometricMeansOrWorstCases() {
    Results results = results(run(LANCE_IDX, "[7]", 10, 10), run(PARQUET, "[7]", 5, 18_000));
    assertThat(Targets.table(results, List.of("a", "b"), List.of("rows")).replaceAll(" +", " "))
        .contains("warm, against Spark on Parquet | 25.0x | 50.0x | 30.0x | short of the aim")
        .contains("worst query, against Spark on Parquet | 1.00x | | 0.50x | MISSED")
        .contains("warm, against lance-spark | 25.0x | 50.0x | | not measured");
  }

  private static Results results(Run... runs) {
    return new Results(List.of(runs));
  }

  private static Run run(Contender contender, String row, double millisOfA, double millisOfB) {
    List<Measurement> measurements =
        List.of(measured("a", row, millisOfA), measured("b", row, millisOfB));
    return new Run(contender, Instant.EPOCH, 0, 0, 0, measurements);
  }

  private static Measurement measured(String query, String row, double millis) {
    Time time = new Time(millis, 0);
    return new Measurement(query, time, time, 0, "", Map.of("SELECT " + query, List.of(row)));
  }
}
