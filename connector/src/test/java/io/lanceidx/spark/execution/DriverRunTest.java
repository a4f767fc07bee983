package io.lanceidx.spark.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.Plans;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  /** Three long values: as the keys of groups, and as the first rows of an order. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT text, COUNT(*) FROM wide GROUP BY 1",
        "SELECT bytes, COUNT(*) FROM wide GROUP BY 1",
        "SELECT id, text FROM wide ORDER BY id LIMIT 3"
      })
  void weighsALongValueByItsLength(String sql, @TempDir Path folder) {
    String table = folder.resolve("wide.lance").toString();
    TestSpark.spark()
        .range(0, 300, 1, 1)
        .selectExpr("id", "repeat(string(id % 3), 10000) text")
        .selectExpr("*", "binary(text) bytes")
        .write()
        .format("lance-idx")
        .save(table);
    TestSpark.spark().read().format("lance-idx").load(table).createOrReplaceTempView("wide");
    query = TestSpark.spark().sql(sql);

    assertThat(run(AMPLE_TIME, 29_000)).isEmpty();
    assertThat(run(AMPLE_TIME, 33_000).orElseThrow()).hasSize(3);
  }

  @Test
  void stopsWhenItsTimeIsUp() {
    assertThat(run(Duration.ZERO, 1 << 20)).isEmpty();
  }

  private Optional<List<InternalRow>> run(Duration time, long bytes) {
    DriverAnswerExec answer = (DriverAnswerExec) query.queryExecution().executedPlan();
    return new DriverRun(time, bytes)
        .rowsOf(DriverSteps.of(answer.children().head()).orElseThrow());
  }

  private long rowsReported() {
    return Plans.scans(query).stream()
        .mapToLong(scan -> scan.metrics().apply("numOutputRows").value())
        .sum();
  }
}
