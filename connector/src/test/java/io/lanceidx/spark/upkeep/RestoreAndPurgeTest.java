package io.lanceidx.spark.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Undoing a change, and making one final. */
class RestoreAndPurgeTest {
  private static final String SECRET = "a-private-address";

  @Test
  void restoresRowsColumnsAndIndexes() {
    Lake lake = Lake.with(TestTables.lance("db12_stable_updated"));
    lake.upkeep().refreshIndexes("t");
    lake.upkeep().createTag("t", "good");
    long good = lake.version("t");
    lake.run(
        "INSERT INTO t SELECT * FROM t",
        "ALTER TABLE t DROP COLUMN country",
        "DELETE FROM t WHERE id > 5",
        "INSERT OVERWRITE t SELECT * FROM t");
    List<String> broken = lake.rows("SELECT * FROM t");

    lake.upkeep().restore("t", "good");
    Twin twin = Twin.of("db12_stable_updated").at(lake.path("t"));
    twin.assertQuery("SELECT * FROM t").matchesPlainSpark();
    twin.assertQuery("SELECT country, COUNT(*) FROM t GROUP BY 1")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
    assertThat(Lake.rows(lake.upkeep().restore("t", good + 4)))
        .containsExactly("%d %d %d".formatted(good + 6, good + 4, broken.size()));
    assertThat(lake.rows("SELECT * FROM t")).isEqualTo(broken);
    assertThat(lake.operations("t"))
        .endsWith("index", "append", "alter_columns", "delete", "overwrite", "restore", "restore");
    assertThatThrownBy(() -> lake.upkeep().restore("t", 99))
        .hasMessageContaining("has no version 99");
  }

  /** Short columns are stored as they are, so a search of the bytes finds a value. */
  private static Lake withSecret() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t OPTIONS (max_rows_per_file 20) AS SELECT id, IF(id = 3, '%s', string(id)) AS s FROM range(0, 40, 1, 1)"
                    .formatted(SECRET),
                "SET spark.lance_idx.max_rows_per_file = 20",
                "SET spark.lance_idx.max_rows_per_segment = 20",
                "CREATE INDEX b ON t USING bitmap (s)",
                "CREATE INDEX r ON t USING btree (s)");
    assertThat(holdersOfSecret(lake)).contains("data", "_indices");
    return lake;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM t WHERE id = 3",
        "DELETE FROM t WHERE id < 20",
        "DELETE FROM t",
        "UPDATE t SET s = '' WHERE id = 3",
        "UPDATE t SET s = string(id)",
        "ALTER TABLE t DROP COLUMN s"
      })
  void noFileHoldsAPurgedValue(String change) {
    Lake lake = withSecret().run(change);
    List<String> rows = lake.rows("SELECT * FROM t");
    assertThat(lake.upkeep().compact("t", true).first().getString(3)).isNull();
    lake.upkeep().expireVersions("t", Instant.now());
    assertThat(holdersOfSecret(lake)).isEmpty();
    assertThat(lake.rows("SELECT * FROM t")).isEqualTo(rows);
  }

  @Test
  void aPurgeLeavesCleanPartsAndNamesWhatStillHoldsAValue() throws IOException {
    Lake lake = withSecret();
    TableBuilder other =
        new TableBuilder(lake.path("t")).tag("before").zoneMap("id").delete("s = '" + SECRET + "'");
    Path stray = Files.writeString(lake.path("t").resolve("data/stray.lance"), SECRET);
    Snapshot before = lake.latest("t");
    assertThat(lake.upkeep().compact("t", true).first().getString(3))
        .contains("tag 'before'", "index 'id_idx'", "data/stray.lance")
        .doesNotContain("'b'", "'r'");
    assertThat(lake.latest("t").fragments()).contains(before.fragments().get(1));
    assertThat(lake.latest("t").segments())
        .filteredOn(segment -> segment.name().equals("b") && before.segments().contains(segment))
        .hasSize(1);

    Files.delete(stray);
    lake.upkeep().dropTag("t", "before");
    lake.upkeep().dropIndex("t", "id_idx");

    lake.run("DROP INDEX b ON t", "DROP INDEX r ON t");
    other.append(1, 1, row -> new Object[] {99L, SECRET}).delete("s = '" + SECRET + "'");
    assertThat(lake.upkeep().compact("t", true).first().getString(3)).isNull();
    lake.upkeep().expireVersions("t", Instant.now());
    assertThat(holdersOfSecret(lake)).isEmpty();
  }

  /** The folders of the table in which a file has it. */
  private static List<String> holdersOfSecret(Lake lake) {
    TableFiles files = TableFiles.toChange(TableLocation.of(lake.path("t")));
    return files.filesUnder("").keySet().stream()
        .filter(
            path ->
                !path.endsWith("/")
                    && new String(files.readAll(path), StandardCharsets.ISO_8859_1)
                        .contains(SECRET))
        .map(path -> path.replaceFirst("/.*", ""))
        .toList();
  }
}
