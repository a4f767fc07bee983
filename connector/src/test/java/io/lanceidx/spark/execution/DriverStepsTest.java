package io.lanceidx.spark.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.Plans;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.Shop;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Joins, windows and aggregates of few rows give Spark's answer on the driver, and in the one task
 * that takes over from it.
 */
class DriverStepsTest {
  private static final Shop SHOP = new Shop();
  private static final String FEW =
      "WITH s AS (SELECT * FROM sales WHERE id < 400), c AS (SELECT * FROM customers WHERE customer < 3000) ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, name FROM s JOIN c ON s.customer = c.customer AND amount < city ORDER BY name DESC, id",
        "SELECT id, name FROM s RIGHT JOIN c ON s.customer = c.customer AND amount > 2",
        "SELECT /*+ SHUFFLE_HASH(s) */ id, name FROM s LEFT JOIN c ON s.code = c.code AND amount < city",
        "SELECT id, name FROM s FULL JOIN c ON s.customer <=> c.city",
        "SELECT /*+ MERGE(a) */ a.id, b.id FROM s a JOIN s b ON a.discount = b.price OR a.id = -1 ORDER BY 1 NULLS LAST, 2 LIMIT 9 OFFSET 2",
        "SELECT id FROM s WHERE amount = 1 OR EXISTS (SELECT 1 FROM c WHERE c.customer = s.customer AND city > amount)",
        "SELECT id FROM s WHERE NOT EXISTS (SELECT 1 FROM c WHERE c.customer = s.customer AND city > amount)",
        "SELECT name, id, rank() OVER (PARTITION BY city ORDER BY amount), SUM(price) OVER (PARTITION BY city), MAX(price) OVER (PARTITION BY city ORDER BY id ROWS UNBOUNDED PRECEDING) FROM s JOIN c USING (customer)",
        "SELECT city, COUNT(DISTINCT amount), COUNT(DISTINCT name) FILTER (WHERE amount > 3), MIN(name), skewness(price) IS NULL FROM s JOIN c USING (customer) GROUP BY ROLLUP (city)",
        "SELECT city, sort_array(collect_list(id)), MAX(price) > (SELECT AVG(price) FROM s) FROM s JOIN c USING (customer) GROUP BY 1"
      })
  void givesSparksAnswer(String sql) {
    Dataset<Row> query = SHOP.agreeing(FEW + sql);
    assertThat(Plans.nodes(query, SparkPlan.class).get(0))
        .as(Shop.planOf(query))
        .isInstanceOf(DriverAnswerExec.class);
    // An RDD is never answered on the driver.
    assertThat(Rows.sorted(SHOP.sql(FEW + sql).toJavaRDD().collect()))
        .isEqualTo(Rows.sorted(query.collectAsList()));
  }
}
