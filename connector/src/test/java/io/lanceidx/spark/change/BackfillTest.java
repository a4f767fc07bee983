package io.lanceidx.spark.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An UPDATE of all or most rows writes only the assigned columns. */
class BackfillTest {
  @ParameterizedTest
  @ValueSource(strings = {"py038_deleted", "db12_stable_updated"})
  void leavesTheOtherFilesAndIndexesAsTheyAre(String name) {
    Lake lake = Lake.with(TestTables.lance(name)).run("ALTER TABLE t ADD COLUMN n INT");
    lake.upkeep().refreshIndexes("t");
    Snapshot before = lake.latest("t");
    Twin after =
        new Twin(
            lake.path("t"),
            Twin.of(name)
                .rows()
                .withColumn("n", functions.expr("length(note)"))
                .withColumn("status", functions.expr("length(device)")),
            Map.of());

    lake.run("UPDATE t SET n = length(note), status = length(device), id = id");

    assertKeepsFiles(before, lake.latest("t"));
    assertThat(lake.version("t")).isEqualTo(before.table().version() + 1);
    after.assertQuery("SELECT * FROM t").matchesPlainSpark();
    after
        .assertQuery("SELECT country, COUNT(*) FROM t GROUP BY 1")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
    after.assertQuery("SELECT status, COUNT(*) FROM t GROUP BY 1").matchesPlainSpark();
    lake.upkeep().refreshIndexes("t");
    after
        .assertQuery("SELECT status, COUNT(*) FROM t GROUP BY 1")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "n = id + 1 WHERE n IS NULL; id + 1",
        "n = 10 / (id % 5) WHERE id % 5 > 0; IF(id % 5 > 0, bigint(10 / (id % 5)), NULL)",
        "n = (SELECT MAX(id) FROM t); 39",
        "n = id % 2 WHERE true; id % 2"
      })
  void takesAConditionThatSelectsMostRows(String change, String expected) {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT * FROM range(0, 40, 1, 4)",
                "DELETE FROM t WHERE id IN (0, 19, 24)",
                "ALTER TABLE t ADD COLUMN n LONG");
    Snapshot before = lake.latest("t");
    lake.run("UPDATE t SET " + change);
    assertKeepsFiles(before, lake.latest("t"));
    assertThat(lake.rows("SELECT COUNT(*) FROM t WHERE n <=> " + expected)).containsExactly("37");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void fillsNestedColumnsAcrossPages(String format) {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t OPTIONS (file_format_version '%s') AS SELECT id, named_struct('a', id, 'b', array('x')) AS s, array(id) AS l FROM range(0, 150000, 1, 1)"
                    .formatted(format),
                "DELETE FROM t WHERE id BETWEEN 10 AND 20 OR id > 149990");
    Snapshot before = lake.latest("t");
    lake.run("UPDATE t SET s.a = -id, l = IF(id BETWEEN 9000 AND 140000, NULL, array(id, 1))");
    assertKeepsFiles(before, lake.latest("t"));
    assertThat(
            lake.rows(
                "SELECT COUNT(*), COUNT(l), SUM(l[0] - id), SUM(s.a + id), COUNT(s.b[0]) FROM t"))
        .containsExactly("149980 18979 0 0 149980");
  }

  @Test
  void fillsATableWhoseOtherColumnsAreNotWritten() {
    Lake lake =
        Lake.with(Path.of("src/test/resources/rare-types/dictionaries.lance"))
            .run("ALTER TABLE t ADD COLUMN n INT");
    long rows = lake.latest("t").liveRows();
    lake.refuses("UPDATE t SET n = 1 WHERE _rowid = 0", "is dictionary-encoded");
    lake.run("UPDATE t SET n = 2");
    assertThat(lake.rows("SELECT SUM(n) FROM t")).containsExactly(String.valueOf(2 * rows));
  }

  @Test
  void landsBesideAppendsAndDeletesButNoUpdate() throws Exception {
    Lake lake =
        Lake.create().run("CREATE TABLE t AS SELECT id, 0 AS n, 0 AS m FROM range(0, 6, 1, 2)");
    Runnable backfill = lake.planned("UPDATE t SET n = 1");
    lake.run("INSERT INTO t VALUES (6, 0, 0)", "DELETE FROM t WHERE id < 4");
    backfill.run();
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("4 1 0", "5 1 0", "6 0 0");

    Runnable late = lake.planned("UPDATE t SET n = 2");
    Runnable lateRow = lake.planned("UPDATE t SET m = 3 WHERE id = 5");
    lake.run("UPDATE t SET m = 1 WHERE id = 4");
    Set<String> files = lake.files("t", "data");
    assertThatThrownBy(late::run).hasStackTraceContaining("Nothing was changed");
    assertThat(lake.files("t", "data")).isEqualTo(files);
    lake.run("UPDATE t SET n = 4");
    assertThatThrownBy(lateRow::run).hasStackTraceContaining("Nothing was changed");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("4 4 1", "5 4 0", "6 4 0");
  }

  private static void assertKeepsFiles(Snapshot before, Snapshot after) {
    assertThat(after.fragments())
        .hasSameSizeAs(before.fragments())
        .zipSatisfy(
            before.fragments(),
            (now, old) ->
                assertThat(now.dataFiles())
                    .containsAll(old.dataFiles())
                    .hasSize(old.dataFiles().size() + 1));
  }
}
