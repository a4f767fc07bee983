package io.lanceidx.dev.report;

import static io.lanceidx.dev.engine.Contender.FLOOR;
import static io.lanceidx.dev.engine.Contender.LANCE_IDX;
import static io.lanceidx.dev.engine.Contender.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.dev.engine.Answer;
import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.report.Measurement.Time;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void differentAnswersAreShown() {
    assertThat(Report.markdown(results(run(LANCE_IDX, "7", 1, 1), run(PARQUET, "8", 1, 1))))
        .contains("ANSWERS DIFFER", "`SELECT a`: lance-idx and Spark on Parquet give [7] and [8].");
  }

  @Test
  void onlyFractionsMayDifferInTheirLastDigits() {
    assertThat(answer("0.30000000000000004").differenceFrom(answer("0.3"))).isEmpty();
    assertThat(answer("0.300001").differenceFrom(answer("0.3"))).isPresent();
    assertThat(answer("1000000000001").differenceFrom(answer("1000000000000"))).isPresent();
  }

  @Test
  void theFloorIsNotCompared() {
    Results results =
        results(run(LANCE_IDX, "7", 1, 1), run(PARQUET, "7", 1, 1), run(FLOOR, "0", 1, 1));
    assertThat(Agreement.verdict(results)).isEqualTo("The answers of 2 contenders agree.");
  }

  @Test
  void givesMeansRatiosAndLosses() {
    Results results = results(run(LANCE_IDX, "7", 10, 10), run(PARQUET, "7", 5, 18_000));
    assertThat(Report.markdown(results).replaceAll(" +", " "))
        .contains("| geometric mean | 10.0 | 300 |", "speed-up | 1.00x | 30.0x |")
        .contains("Than Spark on Parquet (warm):\n - a takes 2.00x as long\n- Than")
        .contains("Than Spark on Parquet (first run): none", "pushdown off (warm): not measured");
  }

  @Test
  void theChartHasAPanelForEachWorkload() {
    Results other = new Results("a < b", "", List.of(run(LANCE_IDX, "7", 2, 8)), List.of());
    assertThat(Chart.svg(List.of(results(run(PARQUET, "7", 9, 9)), other)))
        .containsSubsequence(">title<", "Spark on Parquet", "9.0 ms", "a &lt; b", "4.0 ms");
  }

  private static Results results(Run... runs) {
    return new Results("title", "", List.of(runs), List.of());
  }

  private static Run run(Contender contender, String cell, double millisOfA, double millisOfB) {
    return new Run(
        contender,
        0,
        0,
        0,
        List.of(measured("a", cell, millisOfA), measured("b", cell, millisOfB)));
  }

  private static Measurement measured(String query, String cell, double warmMillis) {
    return new Measurement(
        query,
        new Time(99, 0),
        new Time(warmMillis, 0),
        0,
        "",
        Map.of("SELECT " + query, answer(cell)));
  }

  private static Answer answer(String cell) {
    return new Answer(List.of(List.of(cell)));
  }
}
