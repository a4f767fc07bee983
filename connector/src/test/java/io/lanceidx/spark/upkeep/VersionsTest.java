package io.lanceidx.spark.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tags, and the expiry of old versions. */
class VersionsTest {
  @Test
  void keepsAWeekTheLatestAndTheTagged() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT 1 AS n",
                "INSERT OVERWRITE t VALUES (2)",
                "INSERT OVERWRITE t SELECT * FROM range(0, 2, 1, 1)",
                "CREATE INDEX i ON t (n)",
                "DELETE FROM t WHERE n = 0",
                "CREATE OR REPLACE TABLE t AS SELECT 4 AS n");
    LanceIndexes upkeep = lake.upkeep();
    upkeep.createTag("t", "kept", 2);
    upkeep.createTag("t", "gone");
    assertThatThrownBy(() -> upkeep.createTag("t", "kept", 3))
        .hasMessageContaining("already exists");
    assertThatThrownBy(() -> upkeep.createTag("t", "2026")).hasMessageContaining("version number");
    assertThat(Lake.rows(upkeep.dropTag("t", "gone"))).containsExactly("gone 6 main");
    assertThat(Lake.rows(upkeep.listTags("t"))).containsExactly("kept 2 main");
    assertThat(Lake.rows(upkeep.expireVersions("t"))).containsExactly("0 0 null");

    assertThat(upkeep.expireVersions("t", Instant.now().plusSeconds(60)).first().getLong(0))
        .isEqualTo(4);

    assertThat(lake.rows("SELECT * FROM t UNION ALL SELECT * FROM t VERSION AS OF 'kept'"))
        .containsExactly("2", "4");
    assertThat(lake.path("t").resolve("data").toFile().list()).hasSize(2);
    assertThat(lake.path("t").resolve("_indices").toFile().list()).isNullOrEmpty();
    assertThat(lake.path("t").resolve("_deletions").toFile().list()).isNullOrEmpty();
  }

  /** The branch's manifest spells the table's path as its maker did. */
  @Test
  void keepsWhatABranchReads() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT 1 AS n",
                "INSERT INTO t SELECT 5",
                "DELETE FROM t WHERE n = 5");
    try (var table =
        org.lance.Dataset.open()
            .allocator(LanceRuntime.allocator())
            .uri(lake.path("t").toUri().toString())
            .build()) {
      table.createBranch("side", org.lance.Ref.ofMain(3)).close();
    }
    lake.run("INSERT OVERWRITE t VALUES (2)")
        .upkeep()
        .expireVersions("t", Instant.now().plusSeconds(60));
    assertThat(
            Lake.rows(
                lake.spark()
                    .read()
                    .format("lance-idx")
                    .option("branch", "side")
                    .load(lake.path("t").toString())))
        .containsExactly("1");
  }

  @Test
  void needsNoHistoryToSeeThatAnIndexIsStale() {
    Lake lake = Lake.with(TestTables.faultyLance("py038_data_file_replaced"));

    assertThat(lake.upkeep().expireVersions("t", Instant.now()).first().getLong(0)).isPositive();
    assertThat(lake.upkeep().history("t").count()).isOne();
    Twin.of(TestTables.copy(lake.path("t")), "SELECT 1")
        .with("cost_based", "false")
        .assertQuery("SELECT SUM(score) FROM t")
        .returns(356957L)
        .takesRoutes(0, 2, 1);
  }

  @Test
  void deletesOnlyFilesThatARemovedVersionNames() throws IOException {
    Lake lake =
        Lake.create().run("CREATE TABLE t AS SELECT 1 AS n", "INSERT OVERWRITE t VALUES (2)");
    Path stranger = Files.writeString(lake.path("t").resolve("data/someone's.lance"), "kept");
    Files.setLastModifiedTime(stranger, java.nio.file.attribute.FileTime.fromMillis(0));
    Path unreadable = lake.path("t").resolve("tree/side/_versions/1.manifest");
    Files.createDirectories(unreadable.getParent());
    Files.writeString(unreadable, "no manifest, though it is long enough");

    assertThatThrownBy(() -> lake.upkeep().expireVersions("t", Instant.now()))
        .hasMessageContaining("nothing tells which files tree/side/_versions/1.manifest needs");
    assertThat(lake.rows("SELECT * FROM t VERSION AS OF 1")).containsExactly("1");
    Files.delete(unreadable);
    assertThat(lake.upkeep().expireVersions("t", Instant.now()).first().getLong(0)).isOne();
    assertThat(lake.path("t").resolve("data").toFile().list())
        .hasSize(2)
        .contains("someone's.lance");
  }

  @Test
  @Tag("slow")
  void noCommitRunsTheTablesOwnCleanup() {
    Lake lake =
        Lake.create().run("CREATE TABLE t AS SELECT id, array(id) l FROM range(0, 4, 1, 2)");
    new TableBuilder(lake.path("t"))
        .zoneMap("id")
        .set(Map.of("lance.auto_cleanup.interval", "1", "lance.auto_cleanup.older_than", "0s"));
    lake.run(
        "CREATE INDEX i ON t (l)",
        "INSERT INTO t SELECT * FROM t",
        "ALTER TABLE t ADD COLUMN n INT",
        "ALTER TABLE t RENAME COLUMN n TO m",
        "ALTER TABLE t DROP COLUMN m",
        "DELETE FROM t WHERE id = 1");
    assertThat(Lake.rows(lake.upkeep().refreshIndexes("t").select("type", "action")))
        .containsExactly("label_list rebuilt", "zonemap extended");
    lake.run("CREATE OR REPLACE TABLE t AS SELECT 1 AS n");

    assertThat(lake.upkeep().history("t").count()).isEqualTo(lake.version("t"));
    assertThat(lake.path("t").resolve("_versions").toFile().list())
        .noneMatch(name -> name.startsWith("d"));
  }

  @Test
  void makesNoTagThatBreaksTheOthersAndRemovesOneThatDoes() throws IOException {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT 1 AS n");
    lake.upkeep().createTag("t", "sound");
    assertThatThrownBy(() -> lake.upkeep().createTag("t", "été"))
        .hasMessageContaining("can't be the name of a tag");
    new TableBuilder(lake.path("t")).tag("été");
    Files.createFile(lake.path("t").resolve("_refs/tags/empty.json"));

    lake.upkeep().dropTag("t", "été");
    lake.upkeep().dropTag("t", "empty");
    assertThat(Lake.rows(lake.upkeep().listTags("t"))).containsExactly("sound 1 main");
  }
}
