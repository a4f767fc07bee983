package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.DOUBLE;
import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.LONG;
import static io.lanceidx.core.testing.TableBuilder.STRING;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values on which engines disagree with Spark, through a bitmap, a btree and the stored column. */
class ValuesTest {
  enum Source {
    BITMAP,
    BTREE,
    STORED;

    TableBuilder table(ArrowType type, Object... values) {
      TableBuilder table = TableBuilder.create(column("x", type)).appendValues(values);
      return switch (this) {
        case BITMAP -> table.bitmap("x");
        case BTREE -> table.btree("x");
        case STORED -> table;
      };
    }

    /** Has the engine, not Spark, work out the one number. */
    void assertGives(TableBuilder table, String select, String where, Object expected) {
      QueryAssert query =
          twin(table)
              .with("aggregate_pushdown", "complete")
              .assertQuery("SELECT " + select + " FROM t WHERE " + where)
              .returns(expected)
              .pushesAggregate();
      query.takesRoutes(0, this == STORED ? 0 : 1, this == STORED ? 1 : 0);
    }

    void assertCounts(TableBuilder table, String where, long expected) {
      assertGives(table, "COUNT(*)", where, expected);
      assertThat(TestSpark.load(table.path()).where(where).collectAsList()).hasSize((int) expected);
    }
  }

  private static Twin twin(TableBuilder table) {
    return Twin.of(table.path(), "SELECT 1");
  }

  static void inLosAngeles(Runnable test) {
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
    try {
      test.run();
    } finally {
      TimeZone.setDefault(before);
    }
  }

  @ParameterizedTest
  @EnumSource
  void keepsUnknownRowsOut(Source source) {
    source.assertCounts(source.table(INT, 1, 5, null), "NOT (x < 2)", 1);
    source.assertCounts(source.table(INT, null, 1), "x <> 0 OR x < 5", 1);
    TableBuilder table = source.table(INT, 1, 2, null, 3);
    source.assertCounts(table, "x IN (1, 2, NULL)", 2);
    source.assertCounts(table, "x NOT IN (1, 2)", 1);
    source.assertCounts(table, "NOT (x <=> 1)", 3);
    assertThat(TestSpark.load(table.path()).where("x NOT IN (1, NULL)").count()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void comparesFloatsAsSparkDoes(Source source) {
    TableBuilder zeros = source.table(DOUBLE, -1, -0.0, 0.0, 1);
    source.assertCounts(zeros, "x < 0", 1);
    source.assertCounts(zeros, "x = 0", 2);
    source.assertGives(zeros, "COUNT(DISTINCT x)", "true", 3);
    TableBuilder nans =
        source.table(DOUBLE, Double.longBitsToDouble(0xfff8000000000000L), Double.NaN, 1, 2);
    source.assertCounts(nans, "x > 1", 3);
    source.assertGives(nans, "MIN(x)", "true", 1.0);
    source.assertGives(nans, "MAX(x)", "true", Double.NaN);
  }

  @ParameterizedTest
  @EnumSource
  void includesTheEndOfARange(Source source) {
    source.assertCounts(source.table(INT, 1, 5, 10, 10, 15), "x <= 10 AND x > 5", 2);
  }

  @ParameterizedTest
  @EnumSource
  void forgetsDeletedRows(Source source) {
    TableBuilder table = source.table(INT, null, 1, 2).delete("x IS NULL");
    source.assertGives(table, "COUNT(x)", "true", 2);
    Dataset<Row> rows = TestSpark.load(table.path());
    assertThat(rows.limit(1).count()).isOne();
    assertThat(rows.limit(1).collectAsList().get(0).getInt(0)).isOne();
    assertThat(rows.limit(0).collectAsList()).isEmpty();
    source.assertGives(table.delete("x = 2"), "MAX(x)", "true", 1);
  }

  @ParameterizedTest
  @EnumSource
  void seesTimestampsInMicroseconds(Source source) {
    ArrowType nanos = new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC");
    source.assertGives(
        source.table(nanos, 1_000, 1_999, 2_000, -1), "COUNT(DISTINCT x)", "true", 3);
    long midnightInLosAngeles = 1_704_096_000_000_000_000L;
    TableBuilder table = source.table(nanos, midnightInLosAngeles - 1, midnightInLosAngeles, 0);
    inLosAngeles(() -> source.assertCounts(table, "x >= '2024-01-01 00:00:00'", 1));
  }

  @ParameterizedTest
  @EnumSource
  void treatsStringsAsBytes(Source source) {
    TableBuilder table =
        source.table(STRING, "😀", "\uFFFD", "it's", "a\\b", "`a`", "' OR '1'='1", "", "a%");
    source.assertCounts(table, "x > '\uFFFD'", 1);
    source.assertGives(table, "MAX(x)", "true", "😀");
    source.assertCounts(table, "x IN ('it\\'s', 'a\\\\b', '`a`')", 3);
    source.assertCounts(table, "x = \"' OR '1'='1\"", 1);
    source.assertCounts(table, "startswith(x, 'a')", 2);
    source.assertCounts(table, "endswith(x, '%')", 1);
    source.assertCounts(table, "contains(x, '\\'')", 2);
  }

  @ParameterizedTest
  @EnumSource
  void leavesCollationsToSpark(Source source) {
    Assumptions.assumeFalse(
        TestSpark.spark().version().startsWith("3."), "Spark 3 has no collations.");
    Twin table = twin(source.table(STRING, "us", "US", "de"));
    table.assertQuery("SELECT COUNT(*) FROM t WHERE x = 'Us' COLLATE UTF8_LCASE").returns(2);
    table
        .assertQuery("SELECT COUNT(*) FROM t WHERE x COLLATE UTF8_LCASE IN ('uS', 'x')")
        .returns(2);
    table
        .assertQuery("SELECT COUNT(DISTINCT x COLLATE UTF8_LCASE) FROM t")
        .returns(2)
        .leavesAggregateToSpark();
    table
        .assertQuery("SELECT x COLLATE UTF8_LCASE FROM t GROUP BY 1 HAVING COUNT(*) = 2")
        .returns("us")
        .leavesAggregateToSpark();
  }

  @Test
  void overflowsOnlyWhereTheTotalDoes() {
    long big = 1L << 62;
    Twin balanced = twin(Source.BITMAP.table(LONG, big, -big, big, -big, big, -big, 7L));
    balanced.assertQuery("SELECT SUM(x) FROM t").returns(7).usesIndex().readsNoColumns();

    TableBuilder tooMuch = Source.BITMAP.table(LONG, big, big, big);
    twin(tooMuch).assertQuery("SELECT AVG(x) FROM t").returns((double) big).usesIndex();
    twin(tooMuch).assertQuery("SELECT try_sum(x) IS NULL FROM t").returns(true);
    assertThatThrownBy(() -> twin(tooMuch).assertQuery("SELECT SUM(x) FROM t"))
        .hasMessageContaining("ARITHMETIC_OVERFLOW");

    SparkSession legacy = TestSpark.newSession();
    legacy.conf().set("spark.sql.ansi.enabled", "false");
    new Twin(tooMuch.path(), legacy.sql("SELECT " + big + " x FROM range(3)"), Map.of())
        .assertQuery("SELECT SUM(x) FROM t")
        .matchesPlainSpark()
        .usesIndex();
  }

  @Test
  void overflowsAWideDecimalAsSparkDoes() {
    Twin table =
        Twin.of(
            Source.BITMAP.table(LONG, 1L, 1L, 2L).path(), "SELECT explode(array(1L, 1L, 2L)) x");
    String sql = "SELECT SUM(CAST(x + 9e37BD AS DECIMAL(38, 0))) n FROM t GROUP BY x";

    assertThatThrownBy(() -> table.assertQuery(sql)).hasMessageContaining("ARITHMETIC_OVERFLOW");
    table
        .inSessionWith("spark.sql.ansi.enabled", "false")
        .assertQuery(sql)
        .matchesPlainSpark()
        .usesIndex();
  }

  @ParameterizedTest
  @EnumSource(names = {"BITMAP", "BTREE"})
  void throwsOnlyForARowThatCounts(Source source) {
    TableBuilder table = source.table(STRING, "1", "2", "bad", "worse").delete("x = 'worse'");
    String cast = "CAST(x AS INT) > 1";
    twin(table)
        .assertQuery("SELECT COUNT(*) FROM t WHERE x <> 'bad' AND " + cast)
        .returns(1)
        .usesIndex();
    twin(table)
        .assertQuery("SELECT COUNT(*) FROM t WHERE x = 'bad' OR " + cast)
        .returns(2)
        .usesIndex();
    twin(table)
        .assertQuery("SELECT SUM(CAST(x AS INT)) FILTER (WHERE x < 'a'), COUNT(DISTINCT x) FROM t")
        .usesIndex()
        .returns(3, 3);
    assertThatThrownBy(() -> twin(table).assertQuery("SELECT COUNT(*) FROM t WHERE " + cast))
        .hasMessageContaining("CAST_INVALID_INPUT");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1e200D",
        "1e155D",
        "IF(id % 3 = 0, 1e200D, -1e200D)",
        "IF(id = 0, 1e200D, NULL)",
        "1e153D * id"
      })
  void overflowsAVarianceAsSparkDoes(String value) {
    // Spark's own result depends on whether it merges a partial state, so both sides run a job.
    indexed("SELECT " + value + " AS x FROM range(0, 100, 1, 1)")
        .with("answer_on_driver", "false")
        .assertQuery("SELECT var_pop(x), stddev(x) FROM t")
        .matchesPlainSpark()
        .usesIndex()
        .pushesAggregate();
  }

  @Test
  void overlapsZerosAsSparkDoes() {
    Twin table =
        indexed(
            "SELECT array(element_at(array(0.0D, -0.0D, 1.0D, double('NaN')), CAST(id % 4 + 1 AS INT))) AS x FROM range(0, 8, 1, 1)");
    for (String label : List.of("0.0D", "-0.0D")) {
      table
          .assertQuery("SELECT COUNT(*) FROM t WHERE arrays_overlap(x, array(" + label + "))")
          .matchesPlainSpark();
      table
          .assertQuery("SELECT COUNT(*) FROM t WHERE array_contains(x, " + label + ")")
          .matchesPlainSpark()
          .usesIndex();
    }
    table
        .assertQuery("SELECT COUNT(*) FROM t WHERE arrays_overlap(x, array(1.0D, double('NaN')))")
        .matchesPlainSpark()
        .usesIndex();
  }

  /** A table of these rows, with an index on {@code x}. */
  private static Twin indexed(String rowsSql) {
    Twin table = Twin.of(TestTables.newPath("t.lance"), rowsSql);
    table.rows().write().format("lance-idx").save(table.lance().toString());
    new LanceIndexes(TestSpark.spark()).createIndex(table.lance().toString(), "x");
    return table;
  }
}
