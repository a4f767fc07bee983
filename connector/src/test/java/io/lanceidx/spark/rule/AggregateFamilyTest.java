package io.lanceidx.spark.rule;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.countDistinct;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.sum;

import io.lanceidx.spark.testing.Twin;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Everything that follows from value counts, from indexes alone and mixed with a scan. */
class AggregateFamilyTest {
  private static final Twin INDEXED = Twin.of("py038_deleted");
  private static final Twin APPENDED = Twin.of("db12_deleted_appended");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT status, COUNT(*) FROM t GROUP BY status",
        "SELECT country, device, paid, COUNT(*), COUNT(status) FROM t GROUP BY 1, 2, 3",
        "SELECT DISTINCT country, status FROM t",
        "SELECT country, COUNT(*) n FROM t GROUP BY 1 HAVING n > 20 ORDER BY n DESC, 1 LIMIT 3",
        "SELECT MIN(country), MAX(country), MIN(day), MAX(amount), SUM(user_id), AVG(amount) FROM t",
        "SELECT MIN(user_id), SUM(amount), AVG(amount), COUNT(*) FROM t WHERE country = 'nowhere'",
        "SELECT device, MIN(amount), MAX(day), SUM(amount), AVG(user_id) FROM t WHERE paid GROUP BY 1",
        "SELECT country, COUNT(DISTINCT user_id), COUNT(*) FROM t GROUP BY 1",
        "SELECT COUNT(DISTINCT country), COUNT(DISTINCT user_id), AVG(DISTINCT amount) FROM t",
        "SELECT COUNT(DISTINCT country, status), SUM(DISTINCT amount) FROM t",
        "SELECT COUNT(*) FILTER (WHERE country = 'US'), SUM(amount) FILTER (WHERE NOT paid),"
            + " COUNT(DISTINCT user_id) FILTER (WHERE amount > 50 OR status IS NULL) FROM t",
        "SELECT device, count_if(amount > 100 AND paid), SUM(CASE WHEN country IN ('US', 'DE') THEN 1 ELSE 0 END) FROM t GROUP BY 1",
        "SELECT sum(cast(isnull(country) AS int)), sum(cast(isnull(amount) AS int)),"
            + " count(CASE WHEN isnull(status) THEN 'status' END) FROM t",
        "SELECT COUNT(*) FROM t WHERE lower(country) = 'us' AND device RLIKE '^[a-m]'",
        "SELECT COUNT(*) FROM t WHERE NOT (amount % 7 = 0 OR country LIKE '_S')",
        "SELECT year(day), floor(amount / 10), COUNT(*) FROM t GROUP BY 1, 2",
        "SELECT date_trunc('week', day), MAX(length(country)), SUM(amount * 2) FROM t GROUP BY 1",
        "SELECT amount > 100, COUNT(*), SUM(amount * user_id) FROM t GROUP BY 1",
        "SELECT country, device, grouping_id(), COUNT(*), SUM(amount) FROM t GROUP BY ROLLUP (country, device)",
        "SELECT paid, status, COUNT(DISTINCT user_id), COUNT(status) FROM t GROUP BY CUBE (paid, status)",
        "SELECT upper(country), day, COUNT(*) FROM t GROUP BY GROUPING SETS ((upper(country)), (day), ())",
        "SELECT median(amount), percentile(user_id, array(0.1, 0.9)), COUNT(DISTINCT day) FROM t",
        "SELECT device, stddev(amount), var_pop(user_id), stddev_pop(amount + 1e9) > 0 FROM t GROUP BY 1",
        "SELECT stddev(amount), variance(amount), mode(country), median(amount) FROM t WHERE amount < -99999",
        "SELECT mode(country), sort_array(collect_set(device)), approx_count_distinct(user_id), bool_and(paid) FROM t",
        "SELECT SUM(CAST(amount AS DECIMAL(10, 2)) / 3), AVG(CAST(amount AS DECIMAL(9, 2))),"
            + " AVG(CAST(amount AS DECIMAL(20, 3))), SUM(CAST(amount / 7 AS DECIMAL(38, 18))),"
            + " AVG(CAST(amount / 7 AS DECIMAL(38, 18))) FROM t",
        "SELECT COUNT(*) FROM (SELECT DISTINCT COUNTRY, Device FROM t WHERE Amount > 5)",
      })
  void answersFromIndexes(String sql) {
    INDEXED.assertQuery(sql).matchesPlainSpark().pushesAggregate().usesIndex().readsNoColumns();
    APPENDED
        .with("aggregate_pushdown", "partial")
        .assertQuery(sql)
        .matchesPlainSpark()
        .pushesAggregate();
  }

  static Stream<Named<UnaryOperator<Dataset<Row>>>> spellings() {
    return Stream.of(
        Named.of("groupBy.count", t -> t.groupBy("country").count()),
        Named.of("distinct", t -> t.select("country", "device").distinct().groupBy().count()),
        Named.of("dropDuplicates", t -> t.dropDuplicates("country").groupBy().count()),
        Named.of("countDistinct", t -> t.agg(countDistinct("user_id"))),
        Named.of(
            "withColumn",
            t -> t.withColumn("big", expr("amount * 2")).where("big > 90").agg(sum("big"))),
        Named.of("rename", t -> t.withColumnRenamed("country", "c").groupBy("c").count()),
        Named.of(
            "fillna", t -> t.na().fill("?").na().fill(0).groupBy("country").agg(sum("amount"))),
        Named.of("repartition", t -> t.repartition(5, col("id")).groupBy("device").count()),
        Named.of("coalesce", t -> t.where("paid").coalesce(1).agg(countDistinct("day"))),
        Named.of("crosstab", t -> t.stat().crosstab("country", "paid")));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void answersDataFramesFromIndexes(UnaryOperator<Dataset<Row>> query) {
    INDEXED.assertQuery("the DataFrame", query).matchesPlainSpark().usesIndex().readsNoColumns();
  }

  @Test
  void describesFromIndexes() {
    // describe() gives its doubles as strings, whose last digits depend on the order of the rows.
    INDEXED
        .assertQuery(
            "describe",
            t ->
                t.describe("amount", "country")
                    .selectExpr("summary", "CAST(amount AS DOUBLE)", "country"))
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "array_contains(tags, 'a')",
        "arrays_overlap(tags, array('b', 'c', 'nothing')) AND i8 > 0",
        "array_contains(tags, 'a') AND array_contains(tags, 'b')",
        "array_contains(tags, 'a') OR i8 < 0"
      })
  void findsLabelsInALabelList(String filter) {
    Twin.of("py038_types")
        .assertQuery("SELECT COUNT(*) FROM t WHERE " + filter)
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NOT array_contains(tags, 'a')",
        "NOT arrays_overlap(tags, array('a', NULL))",
        "array_contains(tags, 'a') IS NULL"
      })
  void scansWhereALabelListKnowsTooLittle(String filter) {
    Twin.of("py038_types")
        .assertQuery("SELECT COUNT(*) FROM t WHERE " + filter)
        .matchesPlainSpark()
        .takesRoutes(0, 0, 3);
  }

  @Test
  void seesStoredZerosAndGroupsThemAsOne() {
    Twin.of("py038_types")
        .assertQuery(
            "SELECT CAST(f64 AS STRING), f64, COUNT(*), COUNT(DISTINCT f32) FROM t GROUP BY 1, 2")
        .matchesPlainSpark()
        .usesIndex();
  }
}
