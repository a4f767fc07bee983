package io.lanceidx.spark.catalog;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.change.UpdateRows;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.schema.SqlExpressions;

/** INSERT, DELETE and ALTER TABLE, on tables that other tools wrote. */
class ChangesTest {
  private static final String COUNTS =
      "SELECT country, COUNT(*), COUNT(DISTINCT status) FROM t GROUP BY country";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "py038_deleted; country = 'US' AND amount > 20",
        "py023_deleted_appended; country <> 'US'",
        "db12_stable_updated; note RLIKE '[12]$' OR status IS NULL",
        "java7_deferred_remap_appended; id < 300 OR hash(id) % 3 = 0",
        "py038_deleted; user_id IN (SELECT user_id FROM t WHERE device = 'ios' GROUP BY 1 HAVING COUNT(*) > 1)",
        "py038_deleted; country NOT IN (SELECT 'US' UNION SELECT NULL) OR id = 3"
      })
  void deletesTheRowsThatSparkWouldSelect(String name, String condition) {
    Lake lake = Lake.with(TestTables.lance(name));
    lake.upkeep().refreshIndexes("t");
    Twin before = Twin.of(name);
    before.rows().createOrReplaceTempView("t");
    Dataset<Row> left = before.rows().exceptAll(spark().sql("SELECT * FROM t WHERE " + condition));
    Twin after =
        new Twin(
            lake.path("t"), spark().createDataFrame(left.collectAsList(), left.schema()), Map.of());
    assertThat(after.rows().count()).isLessThan(before.rows().count());

    lake.run("DELETE FROM t WHERE " + condition);

    after.assertQuery("SELECT * FROM t").matchesPlainSpark();
    after.assertQuery(COUNTS).matchesPlainSpark().usesIndex().readsNoColumns();
  }

  @Test
  void deletesByPathWithSparksMeaningOfZeroAndNan() {
    Lake lake = Lake.create();
    String table = "`lance-idx`.`%s`".formatted(lake.path("t"));
    lake.run(
        "CREATE TABLE t (x DOUBLE)",
        "INSERT INTO " + table + " VALUES (0D), (-0D), (double('NaN')), (1D), (NULL), (-1D)",
        "DELETE FROM " + table + " WHERE x = 0 OR x > 100");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("-1.0", "1.0", "null");
    long version = lake.version("t");
    lake.run("DELETE FROM t WHERE x = 5", "EXPLAIN DELETE FROM t WHERE x = 1");
    lake.refuses("DELETE FROM t WHERE int(1 / (x - 1)) < 5", "DIVIDE_BY_ZERO");
    assertThat(lake.version("t")).isEqualTo(version);
  }

  @ParameterizedTest
  @ValueSource(strings = {"py038_deleted", "db12_stable_updated"})
  void overwritesTheRowsAndKeepsTheIndexes(String name) {
    Lake lake = Lake.with(TestTables.lance(name));
    List<String> indexes = Lake.rows(lake.upkeep().describeIndexes("t").select("name", "type"));
    Twin twin = new Twin(lake.path("t"), Twin.of(name).rows().where("id % 2 = 0"), Map.of());

    lake.run("INSERT OVERWRITE t SELECT * FROM t WHERE id % 2 = 0");

    twin.assertQuery(COUNTS).matchesPlainSpark();
    lake.upkeep().refreshIndexes("t");
    twin.assertQuery(COUNTS).matchesPlainSpark().usesIndex().readsNoColumns();
    lake.run("DELETE FROM t");
    assertThat(lake.rows("SELECT COUNT(*) FROM t")).containsExactly("0");
    assertThat(Lake.rows(lake.upkeep().describeIndexes("t").select("name", "type")))
        .isEqualTo(indexes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void addsDropsAndRenamesColumns(String format) {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t TBLPROPERTIES ('file_format_version' = '%s') AS SELECT id, id %% 2 AS `a b`, named_struct('x', id, 'y', 5) AS s FROM range(2)"
                    .formatted(format),
                "CREATE INDEX i ON t (`a b`)",
                "ALTER TABLE t RENAME COLUMN `a b` TO c",
                "ALTER TABLE t RENAME COLUMN s.y TO z",
                "ALTER TABLE t DROP COLUMNS (id, s.x)",
                "ALTER TABLE t ADD COLUMNS (id STRING, l ARRAY<INT>)",
                "INSERT INTO t VALUES (7, named_struct('z', 6), 'new', array(1))");
    assertThat(lake.rows("SELECT c, s.z, id, l[0] FROM t"))
        .containsExactly("0 5 null null", "1 5 null null", "7 6 new 1");
    assertThat(Lake.rows(lake.upkeep().verifyIndexes("t").select("column", "status")))
        .containsExactly("c ok");
    lake.refuses("ALTER TABLE t ADD COLUMN n INT FIRST", "comes last");
    lake.refuses("ALTER TABLE t RENAME COLUMN c TO _rowid", "reserves");
    lake.refuses("ALTER TABLE t ALTER COLUMN c FIRST", "adds, drops and renames");
  }

  @Test
  void addsAStructOnlyWhereItCanBeNull() {
    String create =
        "CREATE OR REPLACE TABLE t TBLPROPERTIES ('file_format_version' = '%s') AS SELECT * FROM range(0, 4, 1, 2)";
    String add = "ALTER TABLE t ADD COLUMN s STRUCT<a: INT>";
    Lake lake = Lake.create().run(create.formatted("2.1"), add);
    assertThat(lake.upkeep().compact("t").first().getInt(0)).isEqualTo(2);
    assertThat(lake.rows("SELECT COUNT(*) FROM t WHERE s IS NULL")).containsExactly("4");

    lake.run(create.formatted("2.0")).refuses(add, "can't store a NULL struct");
    Field struct =
        new Field(
            "s",
            FieldType.nullable(ArrowType.Struct.INSTANCE),
            List.of(TableBuilder.column("a", TableBuilder.INT)));
    new TableBuilder(lake.path("t")).change(table -> table.addColumns(List.of(struct)));
    assertThatThrownBy(() -> lake.upkeep().compact("t"))
        .hasMessageContaining("can't store a NULL struct");
    assertThat(lake.rows("SELECT COUNT(*) FROM t WHERE s IS NULL")).containsExactly("4");
  }

  @Test
  void aDynamicOverwriteReplacesAllRowsUnlessItHasNone() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT * FROM range(3)",
                "SET spark.sql.sources.partitionOverwriteMode = dynamic");

    lake.run("INSERT OVERWRITE t SELECT * FROM range(0)");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("0", "1", "2");
    lake.run("INSERT OVERWRITE t VALUES (7)");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"static", "dynamic"})
  void refusesToOverwritePartitionsThatATableDoesNotHave(String mode) {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT * FROM range(3)",
                "SET spark.sql.sources.partitionOverwriteMode = " + mode);
    assertThatThrownBy(() -> lake.spark().range(1).writeTo("t").overwritePartitions())
        .hasMessageContaining("has no partitions");
    assertThat(lake.version("t")).isOne();

    lake.run(
        "INSERT OVERWRITE t (id) VALUES (7)",
        "INSERT OVERWRITE t BY NAME SELECT id + 1 AS id FROM t");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("8");
    lake.spark().range(1).write().mode("overwrite").insertInto("t");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("0");
  }

  @Test
  void deletesByRowIdAndThroughATemporaryView() {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT * FROM range(0, 10, 1, 1)");
    lake.spark()
        .read()
        .format("lance-idx")
        .load(lake.path("t").toString())
        .createOrReplaceTempView("loaded");
    lake.spark().table("t").createOrReplaceTempView("named");
    lake.run(
        "CREATE TEMPORARY VIEW declared USING `lance-idx` OPTIONS (path '%s')"
            .formatted(lake.path("t")),
        "DELETE FROM t WHERE _rowid = 0",
        "DELETE FROM t WHERE _rowid IN (SELECT MIN(_rowid) FROM t)",
        "DELETE FROM t x WHERE x._rowid % 7 = 2 AND _rowaddr < 5 AND id > 0",
        "DELETE FROM t WHERE hash(_rowid) = hash(3L)",
        "DELETE FROM declared WHERE declared.id = 4",
        "DELETE FROM loaded WHERE _rowid = 5 OR id IN (SELECT 6)",
        "DELETE FROM named WHERE id = 7");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("8", "9");
  }

  @Test
  void aDeleteLandsBesideTheDropOfAnotherColumn() {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT * FROM range(0, 2, 1, 1)");
    new TableBuilder(lake.path("t"))
        .change(
            table ->
                table.addColumns(
                    new SqlExpressions.Builder().withExpression("n", "id * 2").build(),
                    Optional.empty()));
    TableVersion base = lake.latest("t").table();

    lake.run("ALTER TABLE t DROP COLUMN n");
    deleteRowAt(0, base);
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("1");
  }

  @Test
  void refusesOptionsThatContradictTheStatement() throws Exception {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT * FROM range(1)",
                "CREATE TABLE other AS SELECT * FROM range(1)");
    Dataset<Long> rows = lake.spark().range(5, 6);
    String other = lake.path("other").toString();

    assertThatThrownBy(() -> rows.write().option("path", other).mode("overwrite").insertInto("t"))
        .hasMessageContaining("The option 'path' names");
    assertThatThrownBy(() -> rows.writeTo("t").option("path", other).replace())
        .hasMessageFindingMatch("Leave out LOCATION|The option 'path' names");
    lake.refuses(
        "CREATE INDEX i ON t (id) OPTIONS (path '%s')".formatted(other), "The option 'path' names");
    assertThatThrownBy(() -> rows.writeTo("t").option("write_mode", "overwrite").append())
        .hasMessageContaining("contradicts the save mode");
    assertThatThrownBy(
            () -> rows.write().option("write_mode", "append").mode("overwrite").saveAsTable("t"))
        .hasMessageContaining("contradicts the save mode");
    assertThat(List.of(lake.version("t"), lake.version("other"))).containsOnly(1L);

    lake.run("SET spark.lance_idx.branch = main");
    rows.writeTo("t")
        .option("path", lake.path("t").toString())
        .option("write_mode", "append")
        .append();
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("0", "5");
  }

  @Test
  void changesNothingThatANewerLanceWouldLose() {
    Lake lake = Lake.with(TestTables.faultyLance("db12_new_index_version"));
    long version = lake.version("t");
    for (String statement :
        List.of(
            "DELETE FROM t WHERE id = 1",
            "DELETE FROM t",
            "INSERT OVERWRITE t SELECT * FROM t",
            "UPDATE t SET id = 1",
            "COMMENT ON TABLE t IS 'x'",
            "ALTER TABLE t ADD COLUMN n INT",
            "CREATE INDEX i ON t (id)")) {
      lake.refuses(statement, "would erase index 'text_idx'");
    }
    assertThatThrownBy(() -> lake.upkeep().compact("t")).hasMessageContaining("would erase");
    List<String> indexFiles = List.of(lake.path("t").resolve("_indices").toFile().list());
    assertThat(lake.upkeep().expireVersions("t", Instant.now()).first().getLong(0)).isPositive();
    assertThat(lake.path("t").resolve("_indices").toFile().list())
        .containsExactlyElementsOf(indexFiles);
    assertThat(lake.version("t")).isEqualTo(version);
  }

  @Test
  void aDeleteLandsBesideOtherWritersUnlessTheyChangedItsRows() {
    Lake lake =
        Lake.create().run("CREATE TABLE t AS SELECT int(id) AS id, 0 AS n FROM range(0, 6, 1, 1)");
    TableVersion base = lake.latest("t").table();
    lake.run("INSERT INTO t VALUES (6, 0)", "DELETE FROM t WHERE id = 1");
    new TableBuilder(lake.path("t")).upsert("id", List.<Object[]>of(new Object[] {2, 9}));

    deleteRowAt(0, base);
    assertThatThrownBy(() -> deleteRowAt(2, base))
        .hasMessageContaining("another writer has changed");
    lake.upkeep().compact("t");
    assertThatThrownBy(() -> deleteRowAt(3, base))
        .hasMessageContaining("another writer has changed");

    assertThat(lake.rows("SELECT * FROM t")).containsExactly("2 9", "3 0", "4 0", "5 0", "6 0");
  }

  @Test
  void tasksWriteTheDeletionFilesOfManyFragments() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT * FROM range(0, 40, 1, 20)",
                "DELETE FROM t WHERE id % 2 = 0 OR id > 2");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("1");
    assertThat(lake.latest("t").fragments()).hasSize(1);

    lake.run(
        "CREATE TABLE u AS SELECT * FROM range(0, 40, 1, 20)", "DELETE FROM u WHERE id % 2 = 0");
    assertThat(lake.rows("SELECT COUNT(*), SUM(id) FROM u")).containsExactly("20 400");
    assertThat(lake.path("u").resolve("_deletions").toFile().list()).hasSize(20);
  }

  private static void deleteRowAt(long address, TableVersion base) {
    DeletedRows rows = new DeletedRows();
    rows.add(address);
    Committer.commit(Engine.ofJvm(), UpdateRows.deleting(base, rows));
  }
}
