package io.lanceidx.spark.change;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.WriteParams;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** UPDATE and MERGE of some rows. */
class UpdateAndMergeTest {
  private static final String COUNTS =
      "SELECT country, COUNT(*), COUNT(DISTINCT status) FROM t GROUP BY country";
  private static final String UPSERT =
      "MERGE INTO t USING (SELECT * FROM VALUES %s AS v(id, n)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
  private static final String INSERT_MISSING =
      "MERGE INTO t USING (SELECT * FROM VALUES %s AS v(id, n)) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *";

  private static Lake small() {
    return Lake.create()
        .run("CREATE TABLE t AS SELECT int(id) AS id, 0 AS n FROM range(0, 4, 1, 2)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "py038_deleted; country = 'US' AND amount > 20",
        "db12_stable_updated; note RLIKE '[12]$' OR status IS NULL",
        "java7_deferred_remap_appended; id IN (SELECT id * 5 FROM range(90))"
      })
  void updatesTheRowsThatSparkWouldSelect(String name, String condition) {
    Lake lake = Lake.with(TestTables.lance(name));
    Twin.of(name).rows().createOrReplaceTempView("t");
    Dataset<Row> selected = spark().sql("SELECT * FROM t WHERE " + condition);
    Dataset<Row> expected =
        Twin.of(name)
            .rows()
            .exceptAll(selected)
            .union(selected.withColumn("country", functions.expr("lower(country)")));
    Twin after =
        new Twin(
            lake.path("t"),
            spark().createDataFrame(expected.collectAsList(), expected.schema()),
            Map.of());
    long version = lake.version("t");

    lake.run("UPDATE t SET country = lower(country) WHERE " + condition);

    assertThat(lake.version("t")).isEqualTo(version + 1);
    after.assertQuery("SELECT * FROM t").matchesPlainSpark();
    after.assertQuery(COUNTS).matchesPlainSpark();
    lake.upkeep().refreshIndexes("t");
    after.assertQuery(COUNTS).matchesPlainSpark().usesIndex().readsNoColumns();
  }

  @Test
  void mergesWithEveryClause() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT id, 'old' AS s FROM range(6)",
                """
      MERGE INTO t USING (SELECT id, 'new' AS s FROM range(3, 9)) r ON t.id = r.id
      WHEN MATCHED AND r.id = 3 THEN DELETE
      WHEN MATCHED AND r.id = 4 THEN UPDATE SET s = t.s || r.s
      WHEN NOT MATCHED AND r.id = 6 THEN INSERT (id) VALUES (60)
      WHEN NOT MATCHED AND r.id = 7 THEN INSERT *
      WHEN NOT MATCHED BY SOURCE AND id = 0 THEN DELETE
      WHEN NOT MATCHED BY SOURCE AND id = 1 THEN UPDATE SET s = 'alone'
      """);
    assertThat(lake.rows("SELECT * FROM t"))
        .containsExactly("1 alone", "2 old", "4 oldnew", "5 old", "60 null", "7 new");

    lake.run(
        "INSERT INTO t VALUES (NULL, 'none')",
        "MERGE INTO t USING (SELECT NULL AS id, 'none' AS s UNION SELECT 2, 'old') r ON t.id <=> r.id AND r.s = t.s WHEN MATCHED THEN DELETE",
        "MERGE INTO t USING t r ON t.id > r.id + 54 AND r.id = 5 WHEN MATCHED THEN UPDATE SET s = r.s",
        "MERGE INTO t USING (SELECT * FROM range(4, 9)) r ON t.id = r.id WHEN NOT MATCHED AND id = 6 THEN INSERT (id, s) VALUES (id, 'a') WHEN NOT MATCHED THEN INSERT (id, s) VALUES (id, 'b')",
        "MERGE INTO t USING (SELECT * FROM t WHERE id = 99) r ON t.id = r.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    assertThat(lake.rows("SELECT * FROM t"))
        .containsExactly("1 alone", "4 oldnew", "5 old", "6 a", "60 old", "7 new", "8 b");
    assertThat(lake.operations("t"))
        .containsExactly("create", "merge", "append", "merge", "merge", "merge");
  }

  @Test
  void aRowThatMatchesTwiceOrAFailingValueChangesNothing() {
    Lake lake = small();
    lake.refuses(UPSERT.formatted("(1, 1), (1, 2), (9, 9)"), "MERGE_CARDINALITY_VIOLATION");
    lake.refuses(
        "UPDATE t SET n = IF(id = 1, raise_error('no value'), 1) WHERE id < 2", "no value");
    lake.refuses(
        "MERGE INTO t USING (SELECT 1 AS k UNION ALL SELECT 1) s ON id = k AND n = 0 WHEN MATCHED THEN UPDATE SET n = k",
        "MERGE_CARDINALITY_VIOLATION");
    lake.run(
        "UPDATE t SET n = n",
        "EXPLAIN " + UPSERT.formatted("(1, 1)"),
        "EXPLAIN UPDATE t SET n = 1");
    assertThat(lake.version("t")).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MERGE INTO t USING r ON t.id = r.k WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (id, n) VALUES (k, 1)",
        "UPDATE t SET n = 1 WHERE id IN (SELECT k FROM r)",
        "MERGE INTO t USING (SELECT 8 AS k) s ON t.id BETWEEN k - 1 AND k + 1 WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT (id) VALUES (k)",
        "UPDATE t SET n = 1 WHERE id BETWEEN 7 AND 9"
      })
  void readsOnlyTheRowsThatMayChange(String statement) throws Exception {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT id, 0 AS n FROM range(20000)",
                "CREATE TEMPORARY VIEW r AS SELECT * FROM VALUES (7), (8), (9) AS v(k)");
    assertThat(lake.rowsReadBy(() -> lake.run(statement))).isBetween(3L, 100L);
    assertThat(lake.rows("SELECT id FROM t WHERE n = 1")).containsExactly("7", "8", "9");
  }

  @Test
  void computesItsSourceOnce() {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT id, 0 AS n FROM range(1000)");
    // Spark takes it for deterministic, as it does a database whose rows change.
    lake.spark()
        .udf()
        .register(
            "near",
            (Long id) -> id * 20 + ThreadLocalRandom.current().nextInt(20),
            DataTypes.LongType);
    lake.run(
        "MERGE INTO t USING (SELECT near(id) AS id, 1 AS n FROM range(50)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    assertThat(lake.rows("SELECT COUNT(*), SUM(n) FROM t")).containsExactly("1000 50");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        UPSERT,
        INSERT_MISSING,
        "MERGE INTO t USING (SELECT r.col1 AS id, r.col2 AS n FROM (SELECT %s AS r)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        "MERGE INTO t USING (SELECT * FROM VALUES %s AS v(id, n) UNION ALL SELECT id, n FROM t WHERE id = 0) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *"
      })
  void twoUpsertsOfOneNewKeyNeverBothLand(String merge) throws Exception {
    Lake lake = small().run("CACHE TABLE t");
    Runnable sameKey = lake.planned(merge.formatted("(7, 1)"));
    Runnable otherKey = lake.planned(merge.formatted("(8, 1)"));
    lake.run(merge.formatted("(7, 2)"));

    otherKey.run();
    Set<String> files = lake.files("t", "data");
    assertThatThrownBy(sameKey::run).hasStackTraceContaining("another writer has added rows");
    assertThat(lake.rows("SELECT * FROM t WHERE id > 3")).containsExactly("7 2", "8 1");
    assertThat(lake.files("t", "data")).isEqualTo(files);
    lake.spark().catalog().clearCache();
  }

  @Test
  void anUpsertDoesNotLandBesideARestoreOfItsKey() throws Exception {
    Lake lake = small().run("DELETE FROM t WHERE id = 1");
    Runnable upsert = lake.planned(UPSERT.formatted("(1, 1)"));
    lake.upkeep().restore("t", 1);
    assertThatThrownBy(upsert::run).hasStackTraceContaining("another writer has added rows");
  }

  @Test
  void anInsertOfMissingRowsIsAnAppend() throws Exception {
    Lake lake = small();
    lake.upkeep().createTag("t", "good");
    lake.run("DELETE FROM t WHERE id = 1");
    lake.spark()
        .read()
        .option("tag", "good")
        .table("t")
        .join(lake.spark().table("t"), new String[] {"id"}, "left_anti")
        .writeTo("t")
        .append();
    lake.run("INSERT INTO t SELECT id + 1, n FROM t EXCEPT SELECT * FROM t");
    assertThat(lake.rows("SELECT id FROM t")).containsExactly("0", "1", "2", "3", "4");
    assertThat(lake.operations("t")).endsWith("append", "append");
  }

  @Test
  void twoUpdatesOfOneRowNeverBothLand() throws Exception {
    Lake lake = small();
    Runnable sameRow = lake.planned("UPDATE t SET n = n + 1 WHERE id = 0");
    Runnable otherRow = lake.planned("UPDATE t SET n = n + 1 WHERE id = 1");
    lake.run("UPDATE t SET n = n + 10 WHERE id = 0");

    otherRow.run();
    assertThatThrownBy(sameRow::run).hasStackTraceContaining("Nothing was changed");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("0 10", "1 1", "2 0", "3 0");
  }

  @Test
  void rowsKeepTheirStableIdsAndTheirFirstVersions() {
    Lake lake = Lake.create();
    TableBuilder table =
        TableBuilder.create(
                lake.path("t"),
                new WriteParams.Builder().withEnableStableRowIds(true),
                TableBuilder.column("id", TableBuilder.INT),
                TableBuilder.column("n", TableBuilder.INT))
            .append(6, 3, row -> new Object[] {row, 0});
    lake.run(UPSERT.formatted("(4, 1), (9, 1), (1, 1)"));
    assertThat(lake.rows("SELECT id, n, _rowid FROM t WHERE id < 9"))
        .containsExactly("0 0 0", "1 1 1", "2 0 2", "3 0 3", "4 1 4", "5 0 5");
    assertThat(versionsOfRows(table))
        .containsExactly("0 2 2", "1 2 3", "2 2 2", "3 2 2", "4 2 3", "5 2 2", "9 3 3");

    lake.run("UPDATE t SET n = _rowid");
    assertThat(lake.rows("SELECT id, n, _rowid FROM t WHERE id > 3"))
        .containsExactly("4 4 4", "5 5 5", "9 6 6");
    assertThat(versionsOfRows(table)).startsWith("0 2 4", "1 2 4").endsWith("9 3 4");
  }

  /** Each row's id, and the versions that Lance says have made it and last changed it. */
  private static List<String> versionsOfRows(TableBuilder table) {
    List<String> rows = new ArrayList<>();
    table.change(
        dataset -> {
          try (LanceScanner scanner =
                  dataset.newScan(
                      new ScanOptions.Builder()
                          .columns(
                              List.of(
                                  "id", "_row_created_at_version", "_row_last_updated_at_version"))
                          .build());
              ArrowReader batches = scanner.scanBatches()) {
            while (batches.loadNextBatch()) {
              batches
                  .getVectorSchemaRoot()
                  .contentToTSVString()
                  .lines()
                  .skip(1)
                  .forEach(row -> rows.add(row.replace('\t', ' ')));
            }
          } catch (Exception error) {
            throw new IllegalStateException(error);
          }
        });
    return rows.stream().sorted().toList();
  }

  @Test
  void refusesToRoundATimeThatItWasNotAskedToChange() {
    Lake lake = Lake.create();
    TableBuilder.create(
            lake.path("t"),
            new WriteParams.Builder(),
            TableBuilder.column("n", TableBuilder.INT),
            TableBuilder.column("at", new ArrowType.Timestamp(TimeUnit.NANOSECOND, null)))
        .append(4, 4, row -> new Object[] {row, row * 1500L});
    lake.refuses("UPDATE t SET n = 9 WHERE n = 1", "finer than Spark's");
    lake.run("UPDATE t SET n = 9 WHERE n = 2", "UPDATE t SET n = n + 10");
    lake.refuses("UPDATE t SET n = 9 WHERE n = 11", "finer than Spark's");
    lake.refuses(
        "UPDATE t SET at = coalesce(at, TIMESTAMP_NTZ '2026-01-01')", "finer than Spark's");
    assertThat(lake.rows("SELECT n FROM t")).containsExactly("10", "11", "13", "19");
  }

  @Test
  void changesATableByItsPathAViewOrTheJavaApi() {
    Lake lake = small();
    String path = lake.path("t").toString();
    lake.spark().read().format("lance-idx").load(path).createOrReplaceTempView("v");
    lake.run(
        "UPDATE `lance-idx`.`%s` SET n = 1 WHERE id = 0".formatted(path),
        "UPDATE v SET n = 2 WHERE v.id = 1",
        UPSERT.formatted("(4, 4)").replace("INTO t", "INTO v t"));
    assertThat(lake.upkeep().update("t", Map.of("n", "id * 10"), "id = 2").first().getString(3))
        .isEqualTo("update");
    LanceIndexes once =
        new LanceIndexes(lake.spark(), Map.of("txnAppId", "job", "txnVersion", "1"));
    once.upsert(
        path,
        lake.spark().sql("SELECT 7 AS n, id + 2 AS id FROM t WHERE id IN (1, 3)"),
        List.of("id"));
    once.upsert(path, lake.spark().sql("SELECT 8 AS n, 8 AS id"), List.of("id"));
    assertThat(lake.rows("SELECT * FROM t"))
        .containsExactly("0 1", "1 2", "2 20", "3 7", "4 4", "5 7");
    assertThatThrownBy(
            () -> lake.upkeep().upsert("t", lake.spark().table("t"), List.of("id` OR true --")))
        .hasMessageContaining("cannot be resolved");
  }

  @Test
  void addsTheSourcesColumnsWhereSparkCan() {
    assumeTrue(
        spark().version().compareTo("4.1") > 0, "Spark evolves a schema from version 4.1 on.");
    Lake lake =
        small()
            .run(
                "MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 1 AS id, 1 AS n, 'x' AS s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *");
    assertThat(lake.rows("SELECT * FROM t WHERE id < 2")).containsExactly("0 0 null", "1 1 x");
  }
}
