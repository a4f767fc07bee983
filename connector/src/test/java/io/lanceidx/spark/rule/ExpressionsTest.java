package io.lanceidx.spark.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.StorageHints;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Shop;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Any expression as a measure or a test, and any function beside the others. */
class ExpressionsTest {
  private static final List<Shop> SHOPS =
      Stream.of("true", "false").map(ansi -> new Shop("spark.sql.ansi.enabled", ansi)).toList();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT amount, SUM(price * (1 - discount)), SUM(price * (1 - discount) * (1 + discount)), AVG(price), MAX(price - discount) FROM sales GROUP BY 1",
        "SELECT amount, SUM(price / (amount + 1)), SUM(-price / 7), SUM(CAST(price * discount AS DECIMAL(9, 1))), SUM(round(price, 1)), AVG(DOUBLE(price)) FROM sales GROUP BY 1",
        "SELECT amount, SUM(price * id * id * id), SUM(CAST(ticket AS DECIMAL(20, 0)) * price) FROM sales GROUP BY 1",
        "SELECT SUM(CASE WHEN product < 9 THEN price WHEN sold < shipped THEN discount END), SUM(coalesce(price, discount, 0)), MIN(price) FILTER (WHERE code = 'c5') FROM sales",
        "SELECT SUM(IF(amount = 0, 0, price / amount)), COUNT(*) FROM sales WHERE sold < shipped AND (price * amount > id OR customer = product)",
        "SELECT SUM(IF(promoted, price * (1 - discount), 0)), AVG(CASE kind WHEN 'k1' THEN price END), COUNT(*) FROM sales JOIN products USING (product)",
        "SELECT amount, SUM(price) FROM sales WHERE substr(code, 2, 1) = '7' AND code LIKE '%1%2' GROUP BY 1",
        "SELECT amount, stddev(price), var_pop(id), corr(price, id), covar_samp(price, customer), COUNT(*) FROM sales GROUP BY 1",
        "SELECT amount, median(price), percentile(id, array(0, 0.333, 1)), approx_count_distinct(ticket), approx_count_distinct(code) FROM sales GROUP BY 1",
        "SELECT stddev(price), median(price), percentile_approx(price, 0.5), approx_count_distinct(ticket) FROM sales WHERE id < 0",
        "SELECT amount, percentile_approx(price, array(0.1, 0.95)), percentile_approx(sold, 0.5) FROM sales WHERE id < 900 AND sold < '2020-01-09' GROUP BY 1"
      })
  void foldsInTheReader(String sql) {
    for (Shop shop : SHOPS) {
      Dataset<Row> query = shop.agreeing(sql);
      assertThat(Shop.planOf(query)).doesNotContain("Spark aggregates the rows");
      assertThat(Shop.rowsFrom("sales", query)).as(Shop.planOf(query)).isLessThan(40);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SUM(CAST(id AS DECIMAL(6, 0)) * 1000000000000000000000000000000)",
        "SUM(price / amount)",
        "MAX(CAST(price * 1000 AS DECIMAL(7, 2)))",
        "count_if(INT(id) * customer * customer > 0)"
      })
  void failsUnderAnsiAndNotWithout(String aggregate) {
    String sql = "SELECT " + aggregate + " FROM sales";
    assertThatThrownBy(() -> SHOPS.get(0).sql(sql).collectAsList())
        .hasMessageMatching("(?s).*(OVERFLOW|DIVIDE_BY_ZERO|OUT_OF_RANGE).*");
    assertThat(Shop.planOf(SHOPS.get(1).agreeing(sql))).contains("PushedAggregates");
  }

  /** The ids are 0 to 119,999, so each is its own rank. Those of products come 400 times each. */
  @Test
  void anApproximatePercentileIsWithinItsStatedError() {
    Dataset<Row> query =
        SHOPS
            .get(0)
            .sql(
                "SELECT percentile_approx(id, 0.95, 1000), percentile_approx(product, 0.501), percentile_approx(id, 0), percentile_approx(id, 1) FROM sales");
    Row row = query.collectAsList().get(0);
    assertThat(row.getLong(0)).isBetween(114_000L - 120, 114_000L + 120);
    assertThat(List.of(row.getLong(1), row.getLong(2), row.getLong(3)))
        .containsExactly(150L, 0L, 119_999L);
    assertThat(Shop.rowsFrom("sales", query)).isBetween(1L, 700L);
  }

  @Test
  void aFunctionThatNeedsEveryRowGetsOnlyItsOwnColumns() {
    Dataset<Row> query =
        new Shop("spark.lance_idx.cost_based", "false")
            .agreeing(
                "SELECT amount % 2, COUNT(DISTINCT product) + 1, SUM(price), max_by(id, id) FROM sales GROUP BY amount % 2");
    assertThat(Shop.planOf(query)).contains("PushedAggregates", "max_by", "Reads: 2 columns");
  }

  @Test
  void summaryAsksTheReaders() {
    Dataset<Row> summary = SHOPS.get(0).sql("SELECT id, amount, price FROM sales").summary();
    assertThat(summary.collectAsList().stream().map(row -> row.get(0) + " " + row.get(2)))
        .contains("count 120000", "50% 4", "max 8");
    assertThat(Shop.rowsFrom("sales", summary)).as(Shop.planOf(summary)).isBetween(1L, 30L);
  }

  @Test
  void countsBlobsWithoutFetchingThem() {
    Lake lake = Lake.create();
    Metadata blob = new MetadataBuilder().putString(StorageHints.BLOB, "true").build();
    lake.spark()
        .range(0, 90, 1, 1)
        .select(
            functions.col("id"),
            functions.expr("IF(id % 3 = 0, NULL, binary(repeat('x', 9000)))").as("b", blob),
            functions.expr("IF(id < 7, NULL, array(id))").as("list"))
        .write()
        .format("lance-idx")
        .saveAsTable("t");
    assertThat(lake.latest("t").table().schema().field("b").type())
        .isEqualTo(ColumnType.Scalar.BLOB);

    Dataset<Row> counts =
        lake.spark().sql("SELECT COUNT(b), count_if(b IS NULL), COUNT(list) FROM t");
    assertThat(Lake.rows(counts)).containsExactly("60 30 83");
    assertThat(Shop.planOf(counts)).contains("PushedAggregates");
    Dataset<Row> ids = lake.spark().sql("SELECT id FROM t WHERE b IS NULL AND id < 7");
    assertThat(Lake.rows(ids)).containsExactly("0", "3", "6");
    assertThat(Shop.planOf(ids)).contains("Reads: 1 column ");
  }
}
