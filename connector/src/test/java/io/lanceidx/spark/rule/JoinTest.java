package io.lanceidx.spark.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates above joins, subqueries and set operations, from the indexes alone. */
class JoinTest {
  private static final Twin TABLE = Twin.of("py038_deleted");

  /** A key twice, a whole row twice, a NULL key, a NULL value, and a key that the table lacks. */
  private static final String REGIONS =
      """
      WITH r AS (SELECT * FROM VALUES ('US', 'west', 3), ('US', 'north', 1), ('DE', 'east', 2), ('DE', 'east', 2),
        ('FR', NULL, 5), (NULL, 'sea', 7), ('nowhere', 'east', 9) AS r(code, region, rate)),
      u AS (SELECT id AS uid, id % 3 AS tier FROM range(0, 400, 2))
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT region, COUNT(*), SUM(amount), MAX(day) FROM t JOIN r ON country = code GROUP BY 1",
        "SELECT COUNT(*), AVG(rate), SUM(rate * status), COUNT(DISTINCT region), COUNT(DISTINCT device) FROM r JOIN t ON country = code",
        "SELECT region, tier, COUNT(*), AVG(amount) FROM t JOIN r ON country = code JOIN u ON user_id = uid WHERE rate > 1 AND paid GROUP BY 1, 2 ORDER BY 1, 2",
        "SELECT COUNT(*), COUNT(device) FROM t LEFT JOIN r ON country = code",
        "SELECT region, COUNT(*), SUM(coalesce(rate, 10)) FROM r RIGHT JOIN t ON country <=> code GROUP BY ROLLUP (1)",
        "SELECT region, COUNT(*) FROM t JOIN r ON country = code AND status > rate * 100 GROUP BY 1",
        "SELECT COUNT(*), SUM(amount) FROM t JOIN u ON user_id = uid WHERE uid * 2 = 1",
        "SELECT device, COUNT(*) FROM t LEFT SEMI JOIN r ON country = code GROUP BY 1",
        "SELECT device, COUNT(*) FROM t LEFT ANTI JOIN r ON country = code GROUP BY 1",
        "SELECT a.device, b.paid, COUNT(*), SUM(a.amount) FROM t a JOIN t b ON a.user_id = b.user_id WHERE b.status > 200 GROUP BY 1, 2",
        "SELECT region, COUNT(*), SUM(user_id), AVG(rate) FROM (SELECT * FROM t UNION ALL SELECT * FROM t WHERE paid) LEFT JOIN r ON country = code GROUP BY 1",
        "SELECT COUNT(*) FROM t WHERE country IN (SELECT code FROM r WHERE rate > 1)",
        "SELECT COUNT(*) FROM t WHERE country NOT IN (SELECT code FROM r)",
        "SELECT COUNT(*) FROM t WHERE country NOT IN (SELECT code FROM r WHERE rate < 6)",
        "SELECT COUNT(*) FROM t WHERE user_id NOT IN (SELECT uid FROM u WHERE uid * 2 = 1)",
        "SELECT COUNT(DISTINCT user_id) FROM t WHERE user_id IN (SELECT user_id FROM t WHERE country = 'DE')",
        "SELECT COUNT(*) FROM t WHERE EXISTS (SELECT 1 FROM u WHERE uid = user_id AND tier = 1)",
        "SELECT COUNT(*) FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE b.user_id = a.user_id AND b.paid)",
        "SELECT device, COUNT(*) FROM t WHERE user_id > (SELECT AVG(user_id) FROM t) GROUP BY 1",
        "SELECT COUNT(*) FROM t WHERE amount <= 2 * (SELECT MIN(rate) FROM r WHERE rate > 100)",
        "SELECT COUNT(*) FROM t WHERE EXISTS (SELECT 1 FROM t WHERE country = 'US')",
        "SELECT user_id FROM t WHERE paid INTERSECT SELECT user_id FROM t WHERE country = 'US'",
        "SELECT country FROM t EXCEPT SELECT code FROM r"
      })
  void aSmallSideBecomesAFilterAndLookUps(String sql) {
    TABLE
        .assertQuery(REGIONS + sql)
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns()
        .joinsNothingInSpark();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT region, COUNT(*), COUNT(device), SUM(amount), count_if(device IS NULL) FROM r LEFT JOIN t ON country = code GROUP BY 1",
        "SELECT region, COUNT(*), SUM(one), AVG(rate) FROM r FULL JOIN (SELECT 1 AS one, * FROM t) ON country = code GROUP BY 1",
        "SELECT region, COUNT(*), AVG(amount), median(status) FROM t JOIN r ON status < rate * 100 GROUP BY 1",
        "SELECT COUNT(*), SUM(a.user_id), SUM(b.status), MIN(b.day) FROM t a JOIN t b ON a.country = b.country AND a.device = b.device",
        "SELECT COUNT(*), SUM(rate) FROM t CROSS JOIN r WHERE paid",
        "SELECT region, COUNT(*) FROM t JOIN r ON lower(country) = lower(code) GROUP BY 1",
        "SELECT COUNT(*), SUM(rate) FROM r WHERE code IN (SELECT country FROM t WHERE paid)",
        "SELECT COUNT(*) FROM t WHERE paid OR country IN (SELECT code FROM r)",
        "SELECT COUNT(*) FROM t WHERE EXISTS (SELECT 1 FROM r WHERE code = country AND rate * 100 < status)",
        "SELECT COUNT(*) FROM t a WHERE status > (SELECT AVG(status) FROM t b WHERE b.country = a.country)",
        "SELECT country, device FROM t WHERE paid EXCEPT SELECT country, device FROM t WHERE status > 400 AND NOT paid",
        "SELECT k, COUNT(*), SUM(n), AVG(n), COUNT(DISTINCT n) FROM (SELECT country k, status n FROM t UNION ALL SELECT device, user_id FROM t WHERE paid UNION ALL SELECT code, rate FROM r) GROUP BY 1",
        "SELECT region, SUM(n) FROM (SELECT country, user_id n FROM t UNION ALL SELECT code, rate FROM r) JOIN r ON country = code GROUP BY 1",
        "SELECT device FROM t INTERSECT ALL SELECT device FROM t WHERE paid",
        "SELECT letter, COUNT(*) FROM (SELECT split(country, '') AS parts FROM t) LATERAL VIEW explode(parts) AS letter GROUP BY 1",
        "SELECT letter, COUNT(*) FROM t LATERAL VIEW explode(split(country, '')) AS letter GROUP BY 1"
      })
  void anyOtherNodeTakesWeightedRows(String sql) {
    TABLE
        .assertQuery(REGIONS + sql)
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns()
        .pushesAggregate();
  }

  @ParameterizedTest
  @CsvSource({"true, 10MB, partial", "false, 10MB, auto", "false, -1, auto", "true, -1, partial"})
  void joinsAFileInEachMode(String adaptive, String broadcasts, String mode) {
    QueryAssert query =
        TABLE
            .inSessionWith(
                "spark.sql.adaptive.enabled",
                adaptive,
                "spark.sql.autoBroadcastJoinThreshold",
                broadcasts)
            .with("aggregate_pushdown", mode)
            .assertQuery(
                "SELECT p.device, COUNT(*), SUM(t.amount), MAX(p.note) FROM t JOIN parquet.`%s` p ON t.user_id = p.id WHERE p.paid GROUP BY 1"
                    .formatted(TestTables.parquet("py038_clean")))
            .matchesPlainSpark()
            .usesIndex()
            .readsNoColumns();
    assertThat(query.plan().contains("late keys"))
        .as(query.plan())
        .isEqualTo(!broadcasts.equals("-1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "SELECT COUNT(*) FROM t JOIN r ON id < rate; below a join, grouping the rows would hardly",
        "SELECT COUNT(DISTINCT id) FROM (SELECT id FROM t UNION ALL SELECT rate FROM r); below a union, grouping",
        "SELECT size(collect_list(region)) FROM t JOIN r ON country = code; does not follow from value counts",
        "SELECT COUNT(*) FROM t LATERAL VIEW posexplode(array(id, id)) AS p, x; below posexplode"
      })
  void saysWhyAnAggregateStaysAbove(String sql, String reason) {
    TABLE.assertQuery(REGIONS + sql).matchesPlainSpark().leavesAggregateToSpark().explains(reason);
  }

  /** Only the rows of user 0 would divide by zero, and no row of the other side matches them. */
  @ParameterizedTest
  @ValueSource(strings = {"user_id = id", "user_id > id AND user_id < id + 2"})
  void raisesNoErrorForARowThatTheJoinDrops(String condition) {
    TABLE
        .assertQuery(
            "SELECT SUM(status / (user_id - m)) FROM (SELECT status, user_id, 0 AS m FROM t) JOIN range(1, 50) ON "
                + condition)
        .matchesPlainSpark()
        .pushesAggregate();
  }

  @Test
  void explainRunsNoDimensionAndAScalarSubqueryFailsAsInSpark() {
    TABLE.load().createOrReplaceTempView("t");
    Dataset<Row> failing =
        TestSpark.spark()
            .sql(
                "SELECT COUNT(*) FROM t WHERE user_id IN (SELECT id FROM range(3) WHERE assert_true(id < 2) IS NULL)");
    assertThat(failing.queryExecution().executedPlan().toString()).contains("late keys");
    assertThatThrownBy(failing::collectAsList).hasStackTraceContaining("is not true");
    assertThatThrownBy(
            () ->
                TABLE.assertQuery(
                    "SELECT COUNT(*) FROM t WHERE user_id > (SELECT id FROM range(2))"))
        .hasStackTraceContaining("SCALAR_SUBQUERY_TOO_MANY_ROWS");
  }

  @Test
  void takesASubqueryThatHasARuntimeFilter() {
    TABLE
        .assertQuery(
            REGIONS
                + "SELECT COUNT(*) FROM r WHERE code IN (SELECT /*+ BROADCAST(p) */ t.country FROM t JOIN parquet.`%s` p ON t.country = p.country AND t.device = p.device WHERE p.id < 30)"
                    .formatted(TestTables.parquet("py038_clean")))
        .matchesPlainSpark()
        .usesIndex()
        .pushesAggregate();
  }

  @Test
  void drawsARandomColumnOnceARow() {
    TABLE
        .assertQuery(
            "SELECT MAX(IF(x < 0.5, x, NULL)) < 0.5 FROM (SELECT rand() x FROM range(500) WHERE id IN (SELECT user_id FROM t))")
        .returns(true);
  }

  @Test
  void readsOnlyTheUsedColumnsOfASideThatStaysPlain() {
    TABLE
        .assertQuery("SELECT COUNT(*) FROM t WHERE id + 1 IN (SELECT user_id FROM t)")
        .matchesPlainSpark()
        .pushesAggregate()
        .explains("Reads: 1 column ");
  }

  @Test
  void twoScansThatLookAlikeGetTheirOwnKeys() {
    String count =
        "SELECT device, COUNT(*) FROM t WHERE user_id IN (SELECT id FROM range(%d)) GROUP BY 1";
    TABLE
        .with("aggregate_pushdown", "partial")
        .assertQuery(count.formatted(20) + " UNION ALL " + count.formatted(90))
        .matchesPlainSpark()
        .joinsNothingInSpark();
  }

  @Test
  void aDimensionsFilterReachesTheIndexOfARowRead() {
    QueryAssert query =
        TABLE
            .assertQuery(
                "SELECT /*+ BROADCAST(p) */ t.note, p.device FROM t JOIN parquet.`%s` p ON t.user_id = p.user_id WHERE p.id = 7"
                    .formatted(TestTables.parquet("py038_clean")))
            .matchesPlainSpark()
            .usesIndex();
    assertThat(query.rowsFromReaders()).isEqualTo(query.result().count()).isPositive();
  }

  /** The hint says that the other side is small, and it is not. */
  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void leavesTheJoinToSparkOnceADimensionOutgrowsItsBudget(String adaptive) {
    Twin.of("py038_deleted")
        .inSessionWith("spark.sql.adaptive.enabled", adaptive)
        .with("aggregate_pushdown", adaptive.equals("true") ? "partial" : "auto")
        .assertQuery(
            "SELECT /*+ BROADCAST(d) */ country, 1000 DIV COUNT(*), MAX(length(pad)) FROM t JOIN (SELECT id k, repeat(IF(id < 0, '', 'x'), 1000000) pad FROM range(0, 110, 1, 2)) d ON t.id = k GROUP BY 1 ORDER BY 1")
        .matchesPlainSpark()
        .explains("dimensions too large");
  }
}
