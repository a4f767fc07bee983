package io.lanceidx.spark.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @Test
  void keepsWhatABranchReads() {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT 1 AS n");
    new TableBuilder(lake.path("t"))
        .change(dataset -> dataset.createBranch("side", org.lance.Ref.ofMain(1)).close());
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

  @ParameterizedTest
  @ValueSource(strings = {"py038_data_file_replaced", "py023_in_place"})
  void keepsTheHistoryThatShowsAnIndexStale(String name) {
    Lake lake = Lake.with(TestTables.faultyLance(name));
    Twin twin = Twin.of(lake.path("t"), TestTables.faultyParquet(name));

    assertThat(lake.upkeep().expireVersions("t", Instant.now()).first().getString(2))
        .contains("may be stale");
    twin.assertQuery("SELECT SUM(score) FROM t").matchesPlainSpark();

    lake.upkeep().createTag("t", "stale");
    lake.upkeep().refreshIndexes("t");
    assertThat(lake.upkeep().expireVersions("t", Instant.now()).first().getString(2))
        .contains("may be stale");
    // A copy shares no verdict with the original.
    twin.at(TestTables.copy(lake.path("t")))
        .with("tag", "stale")
        .assertQuery("SELECT SUM(score) FROM t")
        .matchesPlainSpark();
    lake.upkeep().dropTag("t", "stale");
    assertThat(lake.upkeep().expireVersions("t", Instant.now()).first().getLong(0)).isPositive();
    twin.assertQuery("SELECT SUM(score) FROM t").matchesPlainSpark();
  }
}
