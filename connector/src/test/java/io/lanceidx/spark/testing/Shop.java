package io.lanceidx.spark.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Sales, with customers, their cities, products and returns. Keys have NULLs, gaps and repeats.
 * Each table is in Lance and in Parquet, under one name in two sessions.
 */
public final class Shop {
  private static final Map<String, String> TABLES =
      Map.of(
          "sales",
              """
      SELECT id, id * 1000003 * 1000003 ticket, IF(id % 23 = 0, NULL, INT(id * 7919 % 12100)) customer, id * 31 % 300 product, concat('c', id * 7919 % 12100) code,
        CAST(IF(id % 13 = 0, NULL, id * 37 % 100003 / 100) AS DECIMAL(7, 2)) price, CAST(id % 11 / 100 AS DECIMAL(12, 2)) discount, INT(id % 9) amount,
        date_add(DATE '2020-01-01', INT(id % 90)) sold, date_add(DATE '2020-01-01', INT(id * 7 % 100)) shipped
      FROM range(0, 120000, 1, 2)""",
          "customers",
              "SELECT id customer, concat('c', id) code, IF(id % 17 = 0, NULL, INT(id % 40)) city, concat('n', id % 500) name FROM range(0, 12000, 1, 1)",
          "cities", "SELECT INT(id) city, concat('region', id % 4) region FROM range(0, 41, 1, 1)",
          "products",
              "SELECT INT(id % 280) product, concat('k', id % 7) kind, id % 5 = 0 promoted FROM range(0, 290, 1, 1)",
          "returns",
              "SELECT id * 1000003 * 1000003 ticket, id * 31 % 300 product, INT(id % 3) reason FROM range(0, 120000, 9, 1)");

  private static final Path FOLDER = write();

  private final SparkSession lance = TestSpark.newSession();
  private final SparkSession plain = TestSpark.newSession();

  /**
   * With these pairs of a setting and its value. {@code sales_files} is Parquet in both sessions.
   */
  public Shop(String... settings) {
    for (SparkSession spark : List.of(lance, plain)) {
      for (int key = 0; key < settings.length; key += 2) {
        spark.conf().set(settings[key], settings[key + 1]);
      }
      spark
          .read()
          .parquet(FOLDER.resolve("sales").toString())
          .createOrReplaceTempView("sales_files");
    }
    for (String name : TABLES.keySet()) {
      lance
          .read()
          .format("lance-idx")
          .load(FOLDER.resolve(name + ".lance").toString())
          .createOrReplaceTempView(name);
      plain.read().parquet(FOLDER.resolve(name).toString()).createOrReplaceTempView(name);
    }
  }

  private static Path write() {
    Path folder = TestTables.newPath("shop");
    TABLES.forEach(
        (name, sql) -> {
          TestSpark.spark().sql(sql).write().parquet(folder.resolve(name).toString());
          TestSpark.spark()
              .sql(sql)
              .write()
              .format("lance-idx")
              .save(folder.resolve(name + ".lance").toString());
        });
    new TableBuilder(folder.resolve("sales.lance")).bitmap("product");
    return folder;
  }

  /**
   * The query, once it has run and has given the types and the rows that plain Spark gives, in the
   * same order as far as it has one.
   */
  public Dataset<Row> agreeing(String sql) {
    Dataset<Row> actual = lance.sql(sql);
    Dataset<Row> expected = plain.sql(sql);
    List<Row> rows = actual.collectAsList();
    List<Row> expectedRows = expected.collectAsList();
    assertThat(actual.schema().catalogString()).isEqualTo(expected.schema().catalogString());
    assertThat(Rows.sorted(rows))
        .as(() -> sql + "\n" + planOf(actual))
        .isEqualTo(Rows.sorted(expectedRows));
    assertThat(Rows.inOrder(rows, Plans.sortKeys(expected)))
        .as(sql)
        .isEqualTo(Rows.inOrder(expectedRows, Plans.sortKeys(expected)));
    return actual;
  }

  public Dataset<Row> sql(String sql) {
    return lance.sql(sql);
  }

  public static String planOf(Dataset<Row> query) {
    return query.queryExecution().executedPlan().toString();
  }

  /** How many rows the scans of one Lance table gave to Spark. */
  public static long rowsFrom(String table, Dataset<Row> query) {
    return Plans.scans(query).stream()
        .filter(scan -> scan.simpleString(100).contains("/" + table + ".lance"))
        .mapToLong(scan -> scan.metrics().apply("numOutputRows").value())
        .sum();
  }
}
