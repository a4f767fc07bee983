package io.lanceidx.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small aggregates that are collected run no Spark job. */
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
        GROUPED,
        GROUPED + " HAVING n > 10 ORDER BY n DESC, 1",
        GROUPED + " ORDER BY 1 NULLS LAST LIMIT 3 OFFSET 1"
      })
  void runsNoJobAndStillReportsMetrics(String sql) throws TimeoutException {
    assertThat(jobs(() -> TABLE.assertQuery(sql).usesIndex())).isZero();
    QueryAssert query = TABLE.assertQuery(sql).matchesPlainSpark().explains("AnswerOnDriver");
    if (sql.contains("ORDER BY")) {
      TABLE.rows().createOrReplaceTempView("t");
      assertThat(query.result().collectAsList())
          .isEqualTo(TestSpark.spark().sql(sql).collectAsList());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "answer_on_driver, false",
    "aggregate_pushdown, partial",
    "aggregate_pushdown, complete"
  })
  void runsAJobWhenAskedTo(String option, String value) throws TimeoutException {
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

  private static int jobs(Runnable query) throws TimeoutException {
    SparkContext spark = TestSpark.spark().sparkContext();
    String group = UUID.randomUUID().toString();
    spark.setJobGroup(group, "a query", false);
    try {
      query.run();
    } finally {
      spark.clearJobGroup();
    }
    spark.listenerBus().waitUntilEmpty();
    return spark.statusTracker().getJobIdsForGroup(group).length;
  }
}
