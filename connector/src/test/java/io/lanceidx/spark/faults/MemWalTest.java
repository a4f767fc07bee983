package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.schema.SqlExpressions;

/** Writes that wait in a MemWAL are read as LanceDB reads them, and no change goes around them. */
class MemWalTest {
  private static final String GENERATIONS =
      "SELECT INT(id) id, CASE WHEN id IN (1, 11, 12) THEN 'second' WHEN id = 2 THEN 'first' WHEN id = 10 THEN 'early' ELSE 'base' END v FROM range(13)";

  @Test
  void countsTheRowsOfAFlushedGeneration() {
    Lake lake = Lake.with(TestTables.faultyLance("db12_unmerged_writes"));
    assertThat(lake.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM t")).containsExactly("11 11");
    assertThat(lake.rows("SELECT COUNT(*) FROM t VERSION AS OF 3")).containsExactly("10");
    lake.refuses("SELECT _rowid FROM t", "have no _rowid");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM t",
        "SELECT v, COUNT(*) FROM t GROUP BY v",
        "SELECT id FROM t WHERE v = 'base' ORDER BY id LIMIT 3",
        "SELECT COUNT(*) FROM t WHERE v RLIKE 'b'",
        "SELECT COUNT(*) FROM t JOIN t u USING (v) WHERE u.id IN (SELECT id FROM t WHERE id > 9)"
      })
  void takesTheNewestRowOfEachKey(String sql) {
    Twin.of(TestTables.ofLanceDb("db12_generations"), GENERATIONS)
        .assertQuery(sql)
        .matchesPlainSpark()
        .leavesAggregateToSpark()
        .explains("MemWAL: 2 generations");
  }

  /** lance-core writes no tombstone, so the generation gets one as any table gets a column. */
  @Test
  void dropsAKeyWhoseNewestRowIsATombstone() throws IOException {
    Path table = TestTables.ofLanceDb("db12_generations");
    try (Stream<Path> folders = Files.walk(table)) {
      new TableBuilder(
              folders
                  .filter(folder -> folder.toString().endsWith("_gen_2"))
                  .findAny()
                  .orElseThrow())
          .change(
              generation -> {
                generation.dropColumns(List.of("_tombstone"));
                generation.addColumns(
                    new SqlExpressions.Builder().withExpression("_tombstone", "id <> 12").build(),
                    Optional.empty());
              });
    }
    Twin.of(table, GENERATIONS + " WHERE id NOT IN (1, 11)")
        .assertQuery("SELECT * FROM t")
        .matchesPlainSpark();
  }

  @Test
  void refusesEachChangeThatWouldMissThem() {
    Lake lake = Lake.with(TestTables.ofLanceDb("db12_generations"));
    long version = lake.version("t");
    for (String statement :
        List.of(
            "DELETE FROM t WHERE id = 1",
            "TRUNCATE TABLE t",
            "INSERT INTO t VALUES (1, 'x')",
            "INSERT OVERWRITE t VALUES (1, 'x')",
            "CREATE OR REPLACE TABLE t AS SELECT * FROM t",
            "ALTER TABLE t ADD COLUMN n INT",
            "DROP INDEX v_idx ON t")) {
      lake.refuses(statement, "MemWAL");
    }
    assertThat(lake.version("t")).isEqualTo(version);

    lake.upkeep().expireVersions("t", Instant.now());
    assertThat(lake.run("CREATE TABLE copy AS SELECT * FROM t").rows("SELECT * FROM copy"))
        .isEqualTo(lake.rows(GENERATIONS));
  }
}
