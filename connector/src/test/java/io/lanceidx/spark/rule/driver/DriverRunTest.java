package io.lanceidx.spark.rule.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.Plans;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The driver gives up on work that outruns its budget, and leaves no trace of it. */
class DriverRunTest {
  private static final Duration AMPLE_TIME = Duration.ofHours(1);

  private Dataset<Row> query;

  /** The first scan gives one row, and the second a row for each user. */
  @BeforeEach
  void plan() {
    Twin.of("py038_deleted").load().createOrReplaceTempView("t");
    query =
        TestSpark.spark()
            .sql(
                "SELECT COUNT(*) FROM t WHERE paid UNION ALL SELECT COUNT(*) FROM t GROUP BY user_id");
  }

  @Test
  void countsTheRowsOfWorkThatFits() {
    int rows = run(AMPLE_TIME, 1 << 20).orElseThrow().size();

    assertThat(rowsReported()).isEqualTo(rows).isGreaterThan(10);
  }

  @Test
  void countsNothingOnceItsMemoryIsUsedUp() {
    assertThat(run(AMPLE_TIME, 200)).isEmpty();
    assertThat(rowsReported()).isZero();
  }

  @Test
  void stopsWhenItsTimeIsUp() {
    assertThat(run(Duration.ZERO, 1 << 20)).isEmpty();
  }

  private Optional<List<InternalRow>> run(Duration time, long bytes) {
    DriverAnswerExec answer = (DriverAnswerExec) query.queryExecution().executedPlan();
    return new DriverRun(time, bytes).rowsOf(DriverSteps.of(answer.inputs().get(0)).orElseThrow());
  }

  private long rowsReported() {
    return Plans.scans(query).stream()
        .mapToLong(scan -> scan.metrics().apply("numOutputRows").value())
        .sum();
  }
}
