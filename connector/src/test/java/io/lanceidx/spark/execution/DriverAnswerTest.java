package io.lanceidx.spark.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small aggregates and first rows that are collected run no Spark job. */
class DriverAnswerTest {
  private static final Twin TABLE = Twin.of("py038_deleted");
  private static final String GROUPED =
      "SELECT country, COUNT(*) n, MAX(amount) FROM t WHERE paid GROUP BY 1";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(DISTINCT device) FROM t WHERE country = 'US'",
        "SELECT COUNT(*) FROM t WHERE user_id > (SELECT AVG(user_id) FROM t)",
        "SELECT b.device, COUNT(*) FROM t a JOIN t b ON a.user_id = b.user_id GROUP BY 1",
        "SELECT device, count_if(paid) / COUNT(*), COUNT(DISTINCT country) FROM t GROUP BY 1",
        "SELECT count_if(paid), SUM(user_id) FILTER (WHERE paid) FROM t WHERE country = 'none'",
        "SELECT country, device, AVG(user_id), grouping_id() FROM t GROUP BY CUBE(1, 2)",
        "SELECT length(country), COUNT(DISTINCT device), COUNT(*) FROM t GROUP BY 1",
        "SELECT approx_count_distinct(user_id), SUM(CAST(user_id AS DECIMAL(8, 2))) FROM t",
        "SELECT count_if(paid), MAX(CAST(user_id AS DECIMAL(25, 1))) FILTER (WHERE paid) FROM t",
        "SELECT IF(paid, -0.0D, IF(country = 'US', 0.0D, double('NaN'))), COUNT(*) FROM t GROUP BY 1",
        "SELECT MAX(n), AVG(n) FROM (SELECT user_id, COUNT(*) n FROM t GROUP BY 1)",
        "SELECT k, COUNT(*) FROM (SELECT country k FROM t UNION ALL SELECT device FROM t) GROUP BY 1",
        "SELECT COUNT(*) FROM t WHERE paid UNION ALL SELECT COUNT(DISTINCT device) FROM t",
        GROUPED,
        GROUPED + " HAVING n > 10 ORDER BY n DESC, 1",
        GROUPED + " ORDER BY 1 NULLS LAST LIMIT 3 OFFSET 1"
      })
  void runsNoJobAndStillReportsMetrics(String sql) {
    assertThat(jobs(() -> TABLE.assertQuery(sql).usesIndex())).isZero();
    TABLE.assertQuery(sql).matchesPlainSpark().explains("AnswerOnDriver");
  }

  /** Each of these expressions keeps state while it is evaluated. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT aggregate(split(repeat(country || ',', 200), ','), 0, (a, x) -> a + length(x) * ascii(x)) k, COUNT(*) FROM t GROUP BY 1",
        "SELECT country, SUM(size(filter(sequence(1, 300), x -> x % 97 < user_id))) FROM t GROUP BY 1",
        "SELECT regexp_replace(repeat(country, 300), left(country, 1), device), COUNT(*) FROM t GROUP BY country, device"
      })
  @Tag("slow")
  void threadsThatShareAQueryShareNoState(String sql) {
    SparkPlan plan =
        TABLE
            .assertQuery(sql)
            .matchesPlainSpark()
            .explains("AnswerOnDriver")
            .result()
            .queryExecution()
            .executedPlan();
    List<InternalRow> expected = List.of(plan.executeCollect());

    Stream.generate(
            () ->
                CompletableFuture.runAsync(
                    () ->
                        IntStream.range(0, 15)
                            .forEach(
                                run ->
                                    assertThat(plan.executeCollect())
                                        .containsExactlyInAnyOrderElementsOf(expected)),
                    work -> new Thread(work).start()))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void keepsTheOrderAboveASubqueryThatBecomesAJoin() {
    TABLE
        .inSessionWith(
            "spark.sql.adaptive.enabled", "false", "spark.sql.autoBroadcastJoinThreshold", "-1")
        .assertQuery(
            "SELECT user_id, COUNT(*) n FROM t GROUP BY 1 HAVING n IN (SELECT id FROM range(1000000)) ORDER BY 1")
        .matchesPlainSpark()
        .usesIndex();
  }

  @Test
  void givesTheFirstRowsOfAnOrderWithNoJob() {
    String sql = "SELECT id, upper(note), day FROM t WHERE paid ORDER BY amount DESC, id LIMIT 7";

    assertThat(jobs(() -> TABLE.assertQuery(sql).explains("PushedTopN"))).isZero();
    assertThat(jobs(() -> TABLE.with("answer_on_driver", "false").assertQuery(sql))).isPositive();
    QueryAssert query = TABLE.assertQuery(sql);
    TABLE.rows().createOrReplaceTempView("t");
    assertThat(query.result().collectAsList())
        .hasSize(7)
        .isEqualTo(TestSpark.spark().sql(sql).collectAsList());
    assertThat(query.rowsFromReaders()).isBetween(7L, 100L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM t WHERE country = 'US'",
        "SELECT id, spark_partition_id() FROM t ORDER BY amount, id LIMIT 3",
        "SELECT device, lag(COUNT(*)) OVER (ORDER BY device) FROM t GROUP BY 1",
        "SELECT count_if(paid) * rand() FROM t GROUP BY device",
        "SELECT k, COUNT(*) FROM (SELECT user_id k FROM t UNION ALL SELECT id FROM range(9)) GROUP BY 1"
      })
  void runsAJobForWhatNeedsATask(String sql) {
    assertThat(jobs(() -> TABLE.assertQuery(sql))).isPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "answer_on_driver, false",
    "aggregate_pushdown, partial",
    "aggregate_pushdown, complete"
  })
  void runsAJobWhenAskedTo(String option, String value) {
    assertThat(jobs(() -> TABLE.with(option, value).assertQuery(GROUPED).usesIndex())).isPositive();
  }

  @Test
  void givesTheSameRowsToAnActionThatNeedsAJob() {
    Dataset<Row> result = TABLE.assertQuery(GROUPED).result();

    assertThat(Rows.sorted(result.javaRDD().collect()))
        .isEqualTo(Rows.sorted(result.collectAsList()));
  }

  @Test
  void stopsWhenItsThreadIsInterrupted() {
    TABLE.load().createOrReplaceTempView("t");
    SparkPlan plan = TestSpark.spark().sql(GROUPED).queryExecution().executedPlan();

    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(plan::executeCollect).isInstanceOf(CancellationException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  /** A job group would count them too, but shortens the driver's time. */
  private static int jobs(Runnable query) {
    var scheduler = TestSpark.spark().sparkContext().dagScheduler();
    int before = scheduler.numTotalJobs();
    query.run();
    return scheduler.numTotalJobs() - before;
  }
}
