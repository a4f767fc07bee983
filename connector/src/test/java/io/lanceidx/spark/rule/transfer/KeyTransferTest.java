package io.lanceidx.spark.rule.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Plans;
import io.lanceidx.spark.testing.Shop;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys narrow the other tables of a join, with or without an aggregate above it. */
class KeyTransferTest {
  private static final Shop SHOP = new Shop();

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "SELECT id, name FROM sales JOIN customers USING (customer) JOIN cities USING (city) WHERE cities.city = 7; sales; 3000",
        "SELECT id, name FROM sales JOIN customers USING (customer) WHERE id < 50; customers; 50",
        "SELECT id, name FROM sales JOIN customers USING (code) WHERE name = 'n7'; sales; 300",
        "SELECT id, reason FROM sales JOIN returns USING (ticket, product) WHERE reason = 0 AND returns.product < 30; sales; 2000",
        "SELECT id, name FROM customers LEFT JOIN sales USING (customer) WHERE name = 'n7'; sales; 300",
        "SELECT name FROM customers c WHERE city = 3 AND NOT EXISTS (SELECT 1 FROM sales s WHERE s.customer = c.customer AND amount > city); sales; 3000",
        "SELECT id FROM sales a WHERE id < 9 AND price > (SELECT AVG(price) FROM sales b WHERE b.customer = a.customer); sales; 30",
        "SELECT s.customer, n, name FROM (SELECT customer, COUNT(*) n FROM sales GROUP BY 1) s JOIN customers c ON s.customer = c.customer WHERE name = 'n7'; sales; 30",
        "SELECT id, name FROM (SELECT id, customer FROM sales UNION ALL SELECT -id, amount FROM sales) JOIN customers USING (customer) WHERE name = 'n77'; sales; 300",
        "SELECT id, name FROM sales JOIN customers USING (customer) WHERE city = (SELECT city FROM customers WHERE customer = 1); sales; 3000"
      })
  void narrowsATable(String sql, String table, long mostRows) {
    Dataset<Row> query = SHOP.agreeing(sql);
    assertThat(Shop.rowsFrom(table, query)).as(Shop.planOf(query)).isBetween(1L, mostRows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM sales JOIN customers USING (customer) JOIN cities USING (city) WHERE region = 'region1' AND id < 999",
        "SELECT id FROM sales WHERE product IN (SELECT product FROM products WHERE kind = 'k2') AND id < 999",
        "SELECT c.customer, id FROM sales s JOIN customers c ON s.product = c.customer WHERE city = 5 AND id < 999"
      })
  void dropsAJoinThatHasNothingLeftToDo(String sql) {
    assertThat(Plans.nodes(SHOP.agreeing(sql), BaseJoinExec.class)).isEmpty();
  }

  /** In each, the rows that have no match still count, or a key matches twice. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM sales JOIN products USING (product) WHERE product < 20 AND id < 999",
        "SELECT id, name FROM sales LEFT JOIN (SELECT * FROM customers WHERE city = 5) USING (customer) WHERE id < 999",
        "SELECT id, name FROM (SELECT * FROM sales WHERE id < 99) FULL JOIN (SELECT * FROM customers WHERE city = 5) USING (customer)",
        "SELECT id FROM sales WHERE id < 999 AND customer NOT IN (SELECT customer FROM customers WHERE city = 5)",
        "SELECT id, name FROM sales s JOIN customers c ON s.amount <=> c.city WHERE id < 9 AND name = 'n1'",
        "SELECT id, name FROM (SELECT * FROM sales ORDER BY id LIMIT 999) JOIN customers USING (customer) WHERE city = 5",
        "SELECT id, n FROM (SELECT *, COUNT(*) OVER (PARTITION BY amount) n FROM sales WHERE id < 9999) JOIN customers USING (customer) WHERE city = 5",
        "SELECT id FROM sales JOIN customers USING (customer) WHERE city = 5 AND name > sha1(name) AND id < 9999",
        "SELECT * FROM (SELECT ticket, product FROM sales WHERE id < 99 UNION ALL SELECT c.customer, id FROM sales s JOIN customers c ON s.product = c.customer WHERE city = 5 AND id < 999)"
      })
  void keepsTheRowsThatCount(String sql) {
    assertThat(SHOP.agreeing(sql).isEmpty()).isFalse();
  }

  @Test
  void manyKeysThatLieFarApartAreABloomFilterAndTheJoinStays() {
    Dataset<Row> query =
        SHOP.agreeing(
            "SELECT hash(a.id) % 3, COUNT(*) FROM (SELECT id, ticket FROM sales UNION ALL SELECT id, ticket FROM sales) a JOIN (SELECT ticket FROM sales WHERE amount < 6 UNION ALL SELECT ticket FROM sales WHERE amount < 6) USING (ticket) GROUP BY 1");
    assertThat(Shop.planOf(query)).contains("a Bloom filter of");
  }

  @Test
  void givesParquetFilesTheKeysAsAFilter() {
    Dataset<Row> query =
        SHOP.agreeing(
            "SELECT id, name FROM sales_files JOIN customers USING (customer) WHERE customers.code IN ('c7', 'c9')");
    assertThat(Shop.planOf(query)).contains("INSET 7, 9");
  }

  @Test
  void tellsSparkHowManyRowsPassAFilter() {
    Dataset<Row> query =
        SHOP.sql("SELECT id, region FROM sales FULL JOIN cities ON amount = city WHERE id < 7");
    assertThat(
            query
                .queryExecution()
                .optimizedPlan()
                .collectLeaves()
                .head()
                .stats()
                .sizeInBytes()
                .longValue())
        .as("seven rows of a long and an int")
        .isBetween(7L, 7L * 12);
  }

  @Test
  void readsNothingWhileItPlansIfTheDriverMayNot() {
    Dataset<Row> query =
        new Shop("spark.lance_idx.answer_on_driver", "false")
            .agreeing("SELECT id FROM sales JOIN customers USING (customer) WHERE name = 'n7'");
    assertThat(Plans.nodes(query, BaseJoinExec.class)).hasSize(1);
    assertThat(Shop.planOf(query)).as("Spark's own runtime filter").contains("dynamicpruning");
  }

  @Test
  void leavesTheStateOfAStreamWhole() throws Exception {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE known AS SELECT id k, id n FROM range(50000)",
                "CREATE TABLE shown AS SELECT 1L n");
    String events = TestTables.newPath("events").toString();
    lake.spark().range(1, 3).toDF("k").write().parquet(events);
    Dataset<Row> counts =
        lake.spark()
            .readStream()
            .schema("k BIGINT")
            .parquet(events)
            .join(lake.spark().table("known"), "k")
            .groupBy("n")
            .count()
            .join(lake.spark().read().format("lance-idx").load(lake.path("shown").toString()), "n");
    StreamingQuery stream =
        counts.writeStream().outputMode("complete").format("memory").queryName("counts").start();
    try {
      stream.processAllAvailable();
      lake.run("INSERT INTO shown VALUES (2)");
      lake.spark().range(1, 3, 1, 1).toDF("k").write().mode("append").parquet(events);
      stream.processAllAvailable();
    } finally {
      stream.stop();
    }
    assertThat(lake.rows("SELECT * FROM counts")).containsExactly("1 2", "2 2");
  }
}
