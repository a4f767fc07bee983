package io.lanceidx.spark.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns without an index, folded by group or put in buckets inside the reader. */
class MeasuresTest {
  private static final int ROWS = 30_000;

  /**
   * A row every 20 minutes for over a year, so that clocks change twice. Doubles are exact in any
   * order.
   */
  private static final String MEASURES =
      """
      SELECT id, CAST(id % 7 AS INT) AS k, IF(id % 11 = 0, NULL, concat('s', id % 5)) AS s,
        IF(id % 13 = 0, NULL, CAST(id * 7919 % 20011 - 10000 AS INT)) AS a, CAST(id % 9 - 4 AS SMALLINT) AS b,
        IF(id % 17 = 0, NULL, (id * 31 % 4001 - 2000) / 8) AS x, CAST(id % 1000 / 4 AS FLOAT) AS f,
        CAST(id * 37 % 100003 / 100 AS DECIMAL(12, 2)) AS price, 9223372036854775807 - id AS huge,
        element_at(array(0D, -0D, double('NaN'), double('inf'), double('-inf'), NULL, 1D), CAST(id % 7 AS INT) + 1) AS odd,
        TIMESTAMP_NTZ '2018-10-20' + make_dt_interval(0, 0, CAST(id * 20 AS INT)) AS wall,
        IF(id % 19 = 0, NULL, timestamp_seconds(1540000000 + id * 1200)) AS ts
      FROM range(0, 30000, 1, 3)
      """;

  private static final Path TABLE = TestTables.newPath("measures.lance");

  @BeforeAll
  static void save() {
    TestSpark.spark().sql(MEASURES).write().format("lance-idx").save(TABLE.toString());
    new TableBuilder(TABLE).delete("id % 100 = 3").bitmap("k");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT SUM(a * b), SUM(a - b), AVG(a + id), MIN(a * b), MAX(x / 4), COUNT(a + x) FROM t",
        "SELECT k, SUM(a), AVG(a), MIN(x), MAX(x), COUNT(x), SUM(f), AVG(x) FROM t WHERE b > 0 GROUP BY k",
        "SELECT s, k, SUM(price), AVG(price), MIN(price), MAX(ts), COUNT(*) FROM t WHERE a BETWEEN -50 AND 9000 GROUP BY 1, 2",
        "SELECT k, MIN(odd) + 0D, MAX(odd) + 0D, SUM(odd), COUNT(odd), SUM(odd * b) FROM t GROUP BY k",
        "SELECT s, SUM(a), MAX(s), AVG(id) FROM t WHERE x > 1000 GROUP BY s",
        "SELECT SUM(a), AVG(x), MIN(ts), COUNT(a) FROM t WHERE x > 1000",
        "SELECT k, s, SUM(a * b) FROM t GROUP BY ROLLUP (k, s)"
      })
  void foldsMeasuresByGroup(String sql) {
    for (String mode : List.of("auto", "partial")) {
      QueryAssert query =
          twin()
              .with("aggregate_pushdown", mode)
              .assertQuery(sql)
              .matchesPlainSpark()
              .pushesAggregate();
      assertThat(query.rowsFromReaders()).as(query.plan()).isLessThan(200);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "to_date(ts); UTC",
        "to_date(ts); America/Sao_Paulo",
        "date_trunc('DAY', ts); Australia/Lord_Howe",
        "date_trunc('WEEK', ts); America/Los_Angeles",
        "date_format(ts, 'yyyy-MM'); Asia/Kathmandu",
        "weekofyear(ts); Europe/London",
        "year(ts); Pacific/Apia",
        "CAST(date_trunc('DAY', wall) AS DATE); America/Sao_Paulo",
        "floor(x / 10) * 10; UTC",
        "CAST(x * -3 AS INT); UTC",
        "a div 100; UTC",
        "width_bucket(x, -100, 100, 20); UTC"
      })
  void groupsByTheBucketAndNotByTheValue(String bucket, String zone) {
    QueryAssert query =
        twin("spark.sql.session.timeZone", zone)
            .assertQuery("SELECT " + bucket + ", COUNT(*), SUM(b) FROM t GROUP BY 1")
            .matchesPlainSpark()
            .pushesAggregate();
    assertThat(query.rowsFromReaders()).as(query.plan()).isLessThan(ROWS / 15);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "floor(odd)",
        "CAST(odd AS INT)",
        "ceil(odd * 2)",
        "date_trunc('HOUR', ts)",
        "date_trunc('HOUR', wall)",
        "hour(ts)"
      })
  void bucketsOddValuesAndRepeatedHoursAsSparkDoes(String bucket) {
    twin("spark.sql.ansi.enabled", "false", "spark.sql.session.timeZone", "America/New_York")
        .assertQuery("SELECT " + bucket + ", COUNT(*) FROM t GROUP BY 1")
        .matchesPlainSpark()
        .pushesAggregate();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SUM(huge)",
        "MAX(huge + id + 1)",
        "SUM(a * a * a)",
        "MIN(huge * b)",
        "SUM(x / b)"
      })
  void failsUnderAnsiAndWrapsWithoutIt(String aggregate) {
    String sql = "SELECT k, " + aggregate + " FROM t WHERE b IN (0, 1, 2) GROUP BY k";

    assertThatThrownBy(() -> twin().assertQuery(sql))
        .hasMessageMatching("(?s).*(ARITHMETIC_OVERFLOW|DIVIDE_BY_ZERO).*");
    twin("spark.sql.ansi.enabled", "false").assertQuery(sql).matchesPlainSpark().pushesAggregate();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT SUM(x / b) FROM t WHERE b IN (1, 2, -4)",
        "SELECT MAX(huge + b) FROM t WHERE b <= 0",
        "SELECT MAX(try_divide(x, b)), MIN(try_multiply(huge, b)), COUNT(try_add(huge, a)) FROM t",
        "SELECT k FROM t WHERE id < 7 GROUP BY k HAVING (MAX(a) > 0 OR MIN(a) < 0) AND SUM(b) / COUNT(a) > -5",
        "SELECT CAST(odd AS INT), COUNT(*) FROM t WHERE k IN (0, 1, 6) GROUP BY 1"
      })
  void raisesNoErrorThatSparkAvoids(String sql) {
    twin().assertQuery(sql).matchesPlainSpark().pushesAggregate();
  }

  /**
   * Long lists whose keys lie close together and far apart, and comparisons that Spark makes in a
   * wider type.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a IN (-10000, -9000, 0, 1, 2, 3, 4, 5, 64, 128, 10010)",
        "a NOT IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10) AND a < 50",
        "huge IN (SELECT 9223372036854775807 - id * id * id * id FROM range(99))",
        "id IN (-9223372036854775808, 9223372036854775807, 1, 2, 4, 8, 16, 32, 256, 512)",
        "huge >= 9223372036854775807D",
        "huge = 9223372036854774784D",
        "id < 99.5D",
        "f > (SELECT AVG(f) FROM t)",
        "price <= (SELECT AVG(price) FROM t)",
        "a > (SELECT double('NaN') FROM range(1))"
      })
  void filtersStoredNumbersInTheReader(String condition) {
    QueryAssert query =
        twin().assertQuery("SELECT COUNT(*), SUM(b) FROM t WHERE " + condition).matchesPlainSpark();
    assertThat(query.rowsFromReaders()).as(query.plan()).isBetween(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT try_cast(a * 1e6D AS INT), COUNT(*) FROM t GROUP BY 1",
        "SELECT try_cast(x * 1e17D AS BIGINT), COUNT(*) FROM t GROUP BY 1",
        "SELECT MAX(try_divide(x / b, b)) FROM t"
      })
  void keepsTheNullsOfTryFunctions(String sql) {
    twin().assertQuery(sql).matchesPlainSpark();
  }

  private static Twin twin(String... settings) {
    SparkSession session = TestSpark.newSession();
    for (int key = 0; key < settings.length; key += 2) {
      session.conf().set(settings[key], settings[key + 1]);
    }
    return new Twin(TABLE, session.sql(MEASURES).where("id % 100 <> 3"), Map.of());
  }
}
