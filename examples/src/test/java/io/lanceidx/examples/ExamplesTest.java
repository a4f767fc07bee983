package io.lanceidx.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** The examples that need no Python. {@code .ci/run} runs them all on a real distribution. */
class ExamplesTest {
  private static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.sql.warehouse.dir", TestTables.newPath("warehouse").toString())
          .getOrCreate();

  @Test
  void profilesATableWithoutItsData() throws IOException {
    Path orders = writeOrders();
    for (String column : List.of("country", "status", "amount")) {
      new LanceIndexes(SPARK).createIndex(orders.toString(), column);
    }

    assertThat(ProfileTable.profile(SPARK, TestTables.withoutData(orders).toString()))
        .isEqualTo(Files.readAllLines(Path.of("src/test/resources/orders-profile.txt")));
  }

  @Test
  void profilesEveryTypeAndAwkwardNames() {
    assertThat(profile("java7_types"))
        .noneMatch(line -> line.contains("[B@"))
        .hasSizeGreaterThan(60);
  }

  @Test
  void profilesTablesWithNothingToShow() {
    assertThat(profile("py038_no_index")).singleElement().asString().endsWith("columns: 0");
    assertThat(profile("py038_all_deleted")).first().asString().startsWith("rows: 0,");
  }

  @Test
  void profileNamesAStaleIndex() {
    assertThat(profile("py038_updated_in_place_optimized"))
        .anyMatch(line -> line.startsWith("Left out index") && line.contains("stale"));
  }

  @Test
  void theSqlScriptMovesAQueryFromScanToIndex() throws IOException {
    assumeFalse(SPARK.version().startsWith("3."), "CALL came with Spark 4");
    SparkSession session = SPARK.newSession();
    session.conf().set("table", writeOrders().toString());
    session.conf().set("column", "country");

    List<String> results =
        Stream.of(Files.readString(Path.of("index_column.sql")).split(";\n"))
            .map(statement -> session.sql(statement).collectAsList().toString())
            .toList();

    assertThat(results.get(1)).contains("index=0, scan=1");
    assertThat(results.get(3)).contains("index=1, scan=0");
    assertThat(results.get(4)).startsWith("[[US,7], [DE,6], [FR,3]");
    assertThat(results.get(5)).contains("country,bitmap");
  }

  private static List<String> profile(String table) {
    return ProfileTable.profile(SPARK, TestTables.lance(table).toString());
  }

  private static Path writeOrders() {
    Path table = TestTables.newPath("orders.lance");
    SPARK
        .read()
        .option("header", true)
        .option("inferSchema", true)
        .csv("orders.csv")
        .write()
        .format("lance-idx")
        .save(table.toString());
    return table;
  }
}
