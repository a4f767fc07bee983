package io.lanceidx.spark.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** A folder of tables as a catalog. */
class CatalogTest {
  private static final String FAILING =
      "SELECT IF(id < 9000, id, raise_error('on purpose')) AS id FROM range(0, 10000, 1, 3)";

  private final Lake lake = Lake.create();

  @Test
  void readsAnotherToolsDatabaseAndLeavesItAsItWas() {
    Lake db = Lake.with(TestTables.lance("db12_clean"));
    assertThat(db.rows("SHOW TABLES")).containsExactly("default t false");
    assertThat(db.rows("SHOW NAMESPACES IN lake")).containsExactly("default");
    assertThat(db.rows("DESCRIBE lake.t")).contains("country string null");
    assertThat(db.rows("SELECT * FROM t")).isEqualTo(Lake.rows(Twin.of("db12_clean").rows()));
    Dataset<Row> query =
        db.spark().sql("SELECT COUNT(DISTINCT device) FROM lake.default.T WHERE country = 'US'");
    assertThat(query.queryExecution().executedPlan().toString())
        .contains("PushedAggregates", "scan=0");
    assertThat(db.root().toFile().list()).containsExactly("t.lance");
    db.refuses("SELECT * FROM missing", "TABLE_OR_VIEW_NOT_FOUND");
  }

  @Test
  void takesATableThroughItsLife() {
    lake.run("CREATE TABLE t (id INT NOT NULL, s VARCHAR(5), m MAP<STRING, INT>)");
    assertThat(lake.rows("SELECT COUNT(*) FROM t")).containsExactly("0");
    lake.run(
        "INSERT INTO t VALUES (1, 'a', map('k', 1))",
        "INSERT INTO t (s, m, id) VALUES (NULL, NULL, 2)");
    lake.refuses("INSERT INTO t VALUES (NULL, 'b', NULL)", "not nullable");
    lake.refuses("CREATE TABLE t (id INT)", "TABLE_OR_VIEW_ALREADY_EXISTS");
    String time =
        lake.upkeep()
            .history("t")
            .where("version = 2")
            .selectExpr("STRING(timestamp)")
            .first()
            .getString(0);

    lake.run(
        "CREATE TABLE IF NOT EXISTS t AS SELECT 1",
        "CREATE OR REPLACE TABLE t AS SELECT id + 10 AS n FROM t");

    assertThat(lake.rows("SELECT n FROM t")).containsExactly("11", "12");
    assertThat(lake.rows("SELECT id, s FROM t VERSION AS OF 3")).containsExactly("1 a", "2 null");
    assertThat(lake.rows("SELECT id FROM t TIMESTAMP AS OF '" + time + "'")).containsExactly("1");
    lake.run("DROP TABLE t", "DROP TABLE IF EXISTS t");
    assertThat(lake.root().toFile().list()).isEmpty();
    lake.refuses("REPLACE TABLE t AS SELECT 1 AS n", "TABLE_OR_VIEW_NOT_FOUND");
  }

  @Test
  void aFailedCreateOrReplaceChangesNothing() {
    lake.run("CREATE TABLE t AS SELECT 7 AS id");
    lake.refuses("CREATE TABLE u AS " + FAILING, "on purpose");
    lake.refuses("CREATE OR REPLACE TABLE t AS " + FAILING, "on purpose");
    lake.refuses("INSERT OVERWRITE t " + FAILING, "on purpose");
    assertThat(lake.rows("SHOW TABLES")).containsExactly("default t false");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("7");
    assertThat(lake.version("t")).isEqualTo(1);
    lake.refuses("CREATE TABLE v AS " + FAILING.replace("1, 3", "1, 1"), "on purpose");
    assertThat(lake.path("v")).doesNotExist();
  }

  @Test
  void takesTheDataFrameWriters() throws Exception {
    Dataset<Long> two = lake.spark().range(2);
    two.write().saveAsTable("lake.t");
    two.write().mode("append").saveAsTable("lake.t");
    two.write().insertInto("t");
    two.writeTo("t").option("max_rows_per_file", "1").append();
    assertThat(lake.rows("SELECT COUNT(*) FROM t")).containsExactly("8");
    two.write().format("lance-idx").mode("overwrite").saveAsTable("t");
    assertThat(lake.rows("SELECT COUNT(*) FROM t")).containsExactly("2");
    lake.spark().range(0, 5, 1, 1).writeTo("u").option("max_rows_per_file", "2").create();
    assertThat(lake.latest("u").fragments()).hasSize(3);
    two.writeTo("u").overwrite(org.apache.spark.sql.functions.lit(true));
    assertThat(lake.rows("SELECT * FROM u")).containsExactly("0", "1");
    assertThatThrownBy(() -> two.writeTo("u").option("version", "1").append())
        .hasMessageContaining("latest version");
  }

  @Test
  void hasNestedNamespaces() {
    lake.run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "CREATE NAMESPACE s",
        "CREATE TABLE s.t AS SELECT 2 AS n",
        "CREATE TABLE u AS SELECT 3 AS n");
    lake.refuses("CREATE TABLE s.u AS " + FAILING, "on purpose");
    lake.refuses("CREATE TABLE nowhere.t (n INT)", "SCHEMA_NOT_FOUND");
    lake.refuses("DROP NAMESPACE s", "SCHEMA_NOT_EMPTY");
    assertThat(lake.rows("SHOW TABLES IN s")).containsExactly("s t false");
    assertThat(lake.rows("SELECT * FROM t UNION ALL SELECT * FROM s.t")).containsExactly("1", "2");
    assertThat(Lake.rows(lake.upkeep().createIndex("lake.s.t", "n").select("action")))
        .containsExactly("created");
    TestSpark.awaitIdle();
    lake.run("DROP TABLE t", "DROP NAMESPACE s CASCADE");
    assertThat(lake.root().toFile().list()).containsExactlyInAnyOrder("__manifest", "u.lance");
  }

  @Test
  void deletesNothingOutsideItsRoot() throws IOException {
    Path outside =
        TestTables.copy(
            TestTables.lance("py038_clean"), lake.root().resolveSibling("outside.lance"));
    lake.run(
        "CREATE TABLE t (n INT)",
        "DROP TABLE IF EXISTS `../outside`",
        "DROP TABLE IF EXISTS `%s`".formatted(outside));
    Files.createSymbolicLink(lake.path("linked"), outside);
    lake.refuses("DROP TABLE linked", "symbolic link");
    lake.refuses("DROP TABLE `lance-idx`.`%s`".formatted(outside), "does not support DROP TABLE");
    lake.refuses("CREATE TABLE `../u` (n INT)", "can't be a name");
    lake.refuses("CREATE TABLE u (n INT) LOCATION '%s'".formatted(outside), "Leave out LOCATION");
    lake.refuses("CREATE TABLE u (n INT) USING csv", "only Lance tables");
    lake.refuses("CREATE TABLE u (n INT) PARTITIONED BY (n)", "no partition columns");
    Twin.of("py038_clean").at(outside).assertQuery("SELECT * FROM t").matchesPlainSpark();
  }

  @Test
  void hitsACachedTableUntilItChangesByAnyName() {
    lake.run("CREATE TABLE t AS SELECT * FROM range(3)", "CACHE TABLE t");
    assertThat(lake.rows("EXPLAIN SELECT SUM(id) FROM t").get(0)).contains("InMemoryRelation");
    lake.run("INSERT INTO lake.T VALUES (3)");
    assertThat(lake.rows("SELECT SUM(id) FROM t")).containsExactly("6");
    assertThat(
            lake.rows("WITH c AS (SELECT * FROM t) SELECT (SELECT MAX(id) FROM t), MAX(id) FROM c"))
        .containsExactly("3 3");
    lake.run("CACHE TABLE t", "DROP TABLE lake.t", "CREATE TABLE lake.t AS SELECT * FROM range(2)");
    assertThat(lake.rows("SELECT SUM(id) FROM t")).containsExactly("1");
    lake.spark().catalog().clearCache();
  }

  @Test
  void eachUseOfANameHasItsOwnOptions() {
    assumeFalse(lake.spark().version().startsWith("3."), "SQL takes options from Spark 4 on.");
    lake.run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "INSERT INTO t VALUES (2)",
        "CREATE TEMPORARY VIEW added AS SELECT * FROM t EXCEPT SELECT * FROM t WITH (version = 1)");

    assertThat(lake.rows("SELECT * FROM added")).containsExactly("2");
    assertThat(lake.rows("SELECT * FROM t WITH (version = 1) UNION ALL SELECT * FROM t"))
        .containsExactly("1", "1", "2");
    lake.run("DELETE FROM t WHERE n IN (SELECT n FROM t WITH (version = 1))");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("2");
  }

  @Test
  void createsAndDropsIndexes() {
    lake.run(
        "CREATE TABLE t AS SELECT id, id % 3 AS c, named_struct('k', id % 2) AS s FROM range(30)",
        "CREATE INDEX by_c ON t USING bitmap (c)",
        "CREATE INDEX IF NOT EXISTS by_c ON t USING btree (id)",
        "CREATE INDEX by_k ON t (s.k)",
        "CREATE INDEX by_id ON t USING btree (id)",
        "DROP INDEX by_id ON t",
        "DROP INDEX IF EXISTS by_id ON t");
    assertThat(
            Lake.rows(lake.upkeep().verifyIndexes("t").select("name", "column", "type", "status")))
        .containsExactly("by_c c bitmap ok", "by_k s.k bitmap ok");
    lake.refuses("CREATE INDEX by_c ON t (id)", "INDEX_ALREADY_EXISTS");
    lake.refuses("DROP INDEX by_id ON t", "INDEX_NOT_FOUND");
    lake.refuses("CREATE INDEX two ON t (id, c)", "on one column");
  }
}
