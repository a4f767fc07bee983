package io.lanceidx.spark.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.Shop;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The side that a semi or anti join only looks at gives its distinct values, with no aggregate
 * above it.
 */
class ExistenceSidesTest {
  private static final Shop SHOP = new Shop();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT name FROM customers c WHERE EXISTS (SELECT 1 FROM sales WHERE amount = city AND product > c.customer)",
        "SELECT region FROM cities WHERE (city, city + 1) NOT IN (SELECT amount, IF(amount = 3, NULL, amount + 1) FROM sales)",
        "SELECT region FROM cities WHERE city > 38 OR city IN (SELECT amount FROM sales)",
        "SELECT size(collect_list(name)) FROM customers c WHERE NOT EXISTS (SELECT 1 FROM sales JOIN products p USING (product) WHERE amount = city AND kind < name)"
      })
  void givesFewRows(String sql) {
    Dataset<Row> query = SHOP.agreeing(sql);
    assertThat(query.isEmpty()).isFalse();
    assertThat(Shop.rowsFrom("sales", query)).as(Shop.planOf(query)).isBetween(1L, 3000L);
  }
}
