package io.lanceidx.spark.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Plans;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The optimizer rule among other operators, and where it must keep its hands off. */
class RuleTest {
  private static final Twin TABLE = Twin.of("py038_deleted");
  private static final AtomicInteger CALLS = new AtomicInteger();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH c AS (SELECT country, AVG(amount) a, COUNT(DISTINCT user_id) n FROM t GROUP BY 1)"
            + " SELECT * FROM c x JOIN c y ON x.a < y.a",
        "SELECT (SELECT COUNT(DISTINCT upper(device)) FROM t), (SELECT median(amount) FROM t WHERE paid)",
        "SELECT device, SUM(user_id) FROM t GROUP BY 1 HAVING COUNT(*) > (SELECT COUNT(*) / 10 FROM t)",
        "SELECT * FROM (SELECT country, AVG(amount) FROM t GROUP BY 1)"
            + " JOIN (SELECT DISTINCT upper(country) country FROM t WHERE amount > 900) USING (country)",
        "SELECT country, rank() OVER (ORDER BY SUM(user_id)) FROM t GROUP BY 1"
      })
  void rewritesAggregatesInsideLargerQueries(String sql) {
    TABLE.assertQuery(sql).matchesPlainSpark().usesIndex().readsNoColumns();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM t WHERE amount > (SELECT AVG(amount) FROM t) AND lower(country) = 'us'",
        "SELECT a.country, COUNT(*) FROM t a JOIN t b ON a.user_id = b.id WHERE b.paid GROUP BY 1",
        "SELECT COUNT(*), COUNT(DISTINCT country) FROM (SELECT * FROM t ORDER BY id LIMIT 50)"
      })
  void staysRightUnderJoinsAndSubqueries(String sql) {
    TABLE.assertQuery(sql).matchesPlainSpark();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "SELECT COUNT(*) FROM t WHERE note > country; not a test of one stored column",
        "SELECT COUNT(*) FROM t WHERE rand() < 2 + amount; random",
        "SELECT COUNT(*) FROM t WHERE note RLIKE country; not a test of one stored column",
        "SELECT size(collect_list(country)) FROM t; does not follow from value counts"
      })
  void saysWhyItLeavesAnAggregateToSpark(String sql, String reason) {
    TABLE
        .assertQuery(sql)
        .matchesPlainSpark()
        .leavesAggregateToSpark()
        .explains("Fallback", reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(*) FROM t WHERE country = c",
        "SELECT COUNT(DISTINCT user_id) + 1 FROM t WHERE country = c",
        "SELECT coalesce(MAX(amount), -1) FROM t WHERE country = c",
        "SELECT coalesce(AVG(amount), COUNT(device)) FROM t WHERE country = c",
        "SELECT COUNT(*) FROM t WHERE country = c HAVING COUNT(*) < 100",
        "SELECT n + 1 FROM (SELECT COUNT(device) n FROM t WHERE country = c)"
      })
  void keepsTheResultOfACorrelatedSubqueryThatFindsNoRows(String subquery) {
    String sql = "SELECT c, (" + subquery + ") FROM VALUES 'US', 'nowhere' v(c)";
    for (String mode : List.of("auto", "partial", "complete")) {
      QueryAssert query =
          TABLE.with("aggregate_pushdown", mode).assertQuery(sql).matchesPlainSpark();
      // Spark 4 hides the aggregate from every rule where it is the top of the subquery.
      if (subquery.contains("HAVING") || subquery.contains("(SELECT")) {
        query.usesIndex().pushesAggregate();
      }
    }
    withoutTheRule().assertQuery(sql).matchesPlainSpark().leavesAggregateToSpark();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1 FROM t WHERE country = ? GROUP BY 'a'",
        "SELECT COUNT(*) FROM t WHERE country = ? GROUP BY 'a'",
        "SELECT COUNT(*) FROM t WHERE country = ? GROUP BY GROUPING SETS (())",
        "SELECT COUNT(1), COUNT(DISTINCT 1), SUM(1), MAX(2), AVG(3), stddev(4) FROM t WHERE country = ?"
      })
  void aggregatesOfConstantsSeeOnlyRowsThatExist(String sql) {
    for (String country : List.of("'US'", "'nowhere'")) {
      TABLE
          .assertQuery(sql.replace("?", country))
          .matchesPlainSpark()
          .pushesAggregate()
          .readsNoColumns();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(DISTINCT source) FROM (SELECT 'web' AS source, * FROM t)",
        "SELECT COUNT(DISTINCT 1) FROM t",
        "SELECT COUNT(DISTINCT 1), COUNT(*) FROM t WHERE paid",
        "SELECT COUNT(DISTINCT 1) FROM t WHERE country = 'nowhere'",
        "SELECT device, COUNT(DISTINCT 'x') FROM t GROUP BY 1",
        "SELECT MAX(1) FROM t WHERE amount > 300",
        "SELECT bool_or(true) FROM t WHERE amount > 300",
        "SELECT collect_set('x') FROM t",
        "SELECT MIN(1) FROM t WHERE country = 'nowhere'"
      })
  void aggregatesConstantsWithAndWithoutTheRule(String sql) {
    for (String mode : List.of("auto", "partial", "complete")) {
      TABLE
          .with("aggregate_pushdown", mode)
          .assertQuery(sql)
          .matchesPlainSpark()
          .pushesAggregate()
          .readsNoColumns();
    }
    withoutTheRule().assertQuery(sql).matchesPlainSpark();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 700})
  void pushesARowCountWithoutTheRuleThatMayBeADistinctOne(int rows) {
    withoutTheRule()
        .assertQuery(
            "SELECT COUNT(*), COUNT(DISTINCT 1), MAX(amount), COUNT(device) FROM t WHERE id < "
                + rows)
        .matchesPlainSpark()
        .pushesAggregate();
  }

  @Test
  void keepsTheEarlyStopOfAnExtremeBesideOtherAggregates() {
    QueryAssert query =
        TABLE
            .assertQuery(
                "SELECT MIN(user_id), MAX(user_id), MAX(amount), median(status) FROM t WHERE paid")
            .matchesPlainSpark()
            .usesIndex()
            // Counting a btree's values would take its ordinals.
            .explains(
                "[MIN(user_id), MAX(user_id), MAX(amount)]",
                "user_id_idx by postings",
                "amount_idx by postings");
    long statuses = TABLE.rows().where("paid").select("status").distinct().count();
    assertThat(Plans.scans(query.result()).get(0).metrics().apply("numOutputRows").value())
        .isEqualTo(statuses + 1);
  }

  @Test
  void handsItsPlanToSparksOwnPushdownThroughAnyFilterOrRepartition() {
    TABLE
        .assertQuery(
            "a repartition",
            t -> t.repartition(3).where("lower(country) = 'us'").groupBy("device").count())
        .matchesPlainSpark()
        .usesIndex()
        .explains(
            "Pushdown: complete",
            "Indexes: [country_idx by postings (checked), device_idx by postings (checked)]");
  }

  @Test
  void pushesNoGroupByWithoutTheRule() {
    withoutTheRule()
        .assertQuery("SELECT COUNT(status), COUNT(DISTINCT device) FROM t WHERE country = 'US'")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
    withoutTheRule()
        .assertQuery("SELECT country, COUNT(*) FROM t GROUP BY 1")
        .matchesPlainSpark()
        .leavesAggregateToSpark()
        .explains("spark.sql.extensions");
  }

  private static Twin withoutTheRule() {
    SparkSession session = TestSpark.newSession();
    session.conf().set("spark.sql.optimizer.excludedRules", IndexPushdownRule.class.getName());
    return new Twin(
        TABLE.lance(),
        session.read().parquet(TestTables.parquet("py038_deleted").toString()),
        Map.of());
  }

  @Test
  void returnsOtherPlansAsTheyAre() {
    for (Dataset<Row> query :
        List.of(
            TABLE.rows().where("lower(country) = 'us'").selectExpr("COUNT(DISTINCT device)"),
            TABLE.load().where("country = 'US'"),
            TABLE.load().limit(5).groupBy("country").count())) {
      LogicalPlan plan = query.queryExecution().analyzed();
      assertThat(new IndexPushdownRule().apply(plan)).isSameAs(plan);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"AVG(amount)", "COUNT(DISTINCT country)", "AVG(id)"})
  void decidesOnlyOnce(String aggregate) {
    LogicalPlan plan = TABLE.load().selectExpr(aggregate).queryExecution().analyzed();
    LogicalPlan once = new IndexPushdownRule().apply(plan);
    assertThat(once).isNotSameAs(plan);
    assertThat(new IndexPushdownRule().apply(once)).isSameAs(once);
  }

  @Test
  void worksOnViewsAndUnderCaches() {
    TABLE
        .assertQuery(
            "a view",
            t -> {
              t.where("paid").selectExpr("lower(country) c").createOrReplaceTempView("paying");
              return t.sparkSession().sql("SELECT c, COUNT(*) FROM paying GROUP BY c");
            })
        .matchesPlainSpark()
        .usesIndex();
    try {
      TABLE
          .assertQuery("cached rows", t -> t.cache().selectExpr("AVG(amount)"))
          .matchesPlainSpark();
      TABLE
          .assertQuery("a cached result", t -> t.groupBy("device").avg("amount").cache())
          .matchesPlainSpark();
    } finally {
      TestSpark.spark().catalog().clearCache();
    }
  }

  @Test
  void runsAUdfOnceAKey() {
    UDF1<String, String> initial =
        text -> {
          CALLS.incrementAndGet();
          return text == null || text.isEmpty() ? "?" : text.substring(0, 1);
        };
    TestSpark.spark().udf().register("initial", initial, DataTypes.StringType);
    for (String sql :
        List.of(
            "SELECT COUNT(*) FROM t WHERE initial(country) IN ('U', '?')",
            "SELECT initial(country), COUNT(*) FROM t GROUP BY 1",
            "SELECT COUNT(DISTINCT initial(country)), COUNT(DISTINCT device) FROM t")) {
      CALLS.set(0);
      QueryAssert query = TABLE.assertQuery(sql);
      assertThat(CALLS.get()).as(sql).isBetween(1, 2 * 16);
      query.matchesPlainSpark().usesIndex();
    }
  }

  @Test
  void keepsNullsFromAUdfThatIsGuarded() {
    UDF1<String, Boolean> isShort = text -> text.length() < 3;
    TestSpark.spark().udf().register("is_short", isShort, DataTypes.BooleanType);
    TABLE
        .assertQuery("SELECT COUNT(*) FROM t WHERE country > 'A' AND is_short(country)")
        .matchesPlainSpark()
        .usesIndex();
  }

  @Test
  void doesNotCrossTheColumnsOfSeparateAggregates() {
    QueryAssert query =
        TABLE
            .with("aggregate_pushdown", "partial")
            .assertQuery(
                "SELECT COUNT(DISTINCT country), COUNT(DISTINCT device), count_if(user_id IS NULL) FROM t")
            .matchesPlainSpark();
    assertThat(Plans.scans(query.result()).get(0).metrics().apply("numOutputRows").value())
        .isLessThan(30);
  }

  @Test
  void movesAComparisonInAWiderTypeIntoARowRead() {
    Path table =
        TableBuilder.create(TableBuilder.column("n", TableBuilder.LONG))
            .append(50, 50, row -> new Object[] {row})
            .bitmap("n")
            .path();

    Twin.of(table, "SELECT id AS n FROM range(50)")
        .assertQuery("SELECT n FROM t WHERE n < 9.5D")
        .matchesPlainSpark()
        .usesIndex()
        .explains("NOT (n >= 10)");
  }

  @Test
  void needsNoShuffleForASmallDistinctCount() {
    SparkSession session = TestSpark.newSession();
    session.conf().set("spark.sql.adaptive.enabled", "false");
    session.conf().set("spark.sql.shuffle.partitions", "200");
    QueryAssert query =
        new Twin(TABLE.lance(), session.range(1).toDF(), Map.of("aggregate_pushdown", "partial"))
            .assertQuery("SELECT country, COUNT(DISTINCT user_id) FROM t GROUP BY 1")
            .usesIndex();
    assertThat(Plans.nodes(query.result(), ShuffleExchangeExec.class)).isEmpty();
  }

  @Test
  void takesTheFilterFromAnIndexAndOnlyTheInputFromStorage() {
    Path uncached = TestTables.newPath("copy.lance");
    TestTables.copy(TABLE.lance(), uncached);
    QueryAssert query =
        TABLE
            .at(uncached)
            .assertQuery(
                "SELECT COUNT(DISTINCT note) FROM t WHERE country = 'US' AND lower(device) <> 'x'")
            .matchesPlainSpark()
            .pushesAggregate()
            .explains("country_idx by postings");
    assertThat(query.metric(Counter.ROWS_SCANNED)).isBetween(1L, TABLE.rows().count());
  }

  @Test
  void limitsTheConditionsOfOneGroupingButNotThoseOfAQuery() {
    List<String> tests =
        IntStream.range(0, 7)
            .mapToObj(n -> "(amount > %d OR user_id = %d)".formatted(100 * n, n))
            .toList();
    TABLE
        .assertQuery("SELECT count_if%s FROM t".formatted(String.join(", count_if", tests)))
        .matchesPlainSpark()
        .usesIndex()
        .pushesAggregate();
    TABLE
        .assertQuery("SELECT COUNT(*) FROM t GROUP BY " + String.join(", ", tests))
        .matchesPlainSpark()
        .leavesAggregateToSpark()
        .explains("more than 6 conditions");
  }
}
