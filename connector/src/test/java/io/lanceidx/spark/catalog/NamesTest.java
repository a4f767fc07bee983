package io.lanceidx.spark.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.spark.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.DeclareTableRequest;

/** Each name leads to its own table, also while other statements make and drop it. */
class NamesTest {
  private static volatile Runnable meanwhile;

  private final Lake lake = Lake.create();

  @Test
  void findsATableThatOnlyTheManifestLists() {
    String place;
    try (DirectoryNamespace theirs = new DirectoryNamespace()) {
      theirs.initialize(
          Map.of("root", lake.root().toString(), "dir_listing_enabled", "false"),
          LanceRuntime.allocator());
      place = theirs.declareTable(new DeclareTableRequest().id(List.of("t"))).getLocation();
    }
    lake.spark().range(3).write().format("lance-idx").save(place);

    assertThat(lake.rows("SHOW TABLES")).containsExactly("default t false");
    lake.refuses("CREATE TABLE t (n INT)", "TABLE_OR_VIEW_ALREADY_EXISTS");
    assertThat(lake.rows("SELECT COUNT(*) FROM t")).containsExactly("3");
    lake.run("DROP TABLE t");
    assertThat(lake.root().toFile().list()).containsExactly("__manifest");
  }

  @Test
  void takesOddNamesForWhatTheyAre() throws IOException {
    lake.run(
        "CREATE TABLE `café` AS SELECT 1 n",
        "CREATE NAMESPACE a_b",
        "CREATE NAMESPACE axb",
        "CREATE TABLE axb.`thé` AS SELECT 2 n");
    Files.writeString(lake.path("x"), "a plain file");

    assertThat(lake.rows("SHOW TABLES")).containsExactly("default café false");
    assertThat(lake.rows("SHOW TABLES IN a_b")).isEmpty();
    lake.run("DROP NAMESPACE a_b CASCADE", "DROP TABLE IF EXISTS x");
    lake.refuses("CREATE TABLE x (n INT)", "holds a file");
    assertThat(lake.rows("SHOW TABLES IN axb")).containsExactly("axb thé false");
    assertThat(lake.rows("SELECT * FROM `café` UNION ALL SELECT * FROM axb.`thé`"))
        .containsExactly("1", "2");
    lake.run("DROP TABLE `café`", "DROP NAMESPACE axb CASCADE");
    assertThat(lake.root().toFile().list()).containsExactlyInAnyOrder("__manifest", "x.lance");
  }

  @Test
  void aReplaceFailsIfItsTableIsDroppedMeanwhile() {
    lake.run("CREATE TABLE t AS SELECT 1 AS id");
    lake.refuses(
        "CREATE OR REPLACE TABLE t AS " + rowsDuring("DROP TABLE t", 2), "dropped meanwhile");
    assertThat(lake.rows("SHOW TABLES")).isEmpty();
  }

  @Test
  void aCreateFailsIfItsNamespaceIsDroppedMeanwhile() {
    lake.run("CREATE NAMESPACE s");
    lake.refuses("CREATE TABLE s.t AS " + rowsDuring("DROP NAMESPACE s", 1), "dropped");
    assertThat(lake.root().toFile().list()).containsExactly("__manifest");
  }

  @Test
  void theLoserOfCreateIfNotExistsChangesNothing() throws Exception {
    lake.run("CREATE TABLE IF NOT EXISTS t AS " + rowsDuring("CREATE TABLE t (n INT)", 1));
    lake.refuses("CREATE TABLE u AS " + rowsDuring("CREATE TABLE u (n INT)", 1), "already exists");
    assertThat(lake.spark().table("t").columns()).containsExactly("n");

    Phaser start = new Phaser(4);
    Stream.generate(
            () ->
                CompletableFuture.runAsync(
                    () -> {
                      start.arriveAndAwaitAdvance();
                      lake.run(
                          "CREATE NAMESPACE IF NOT EXISTS s",
                          "CREATE TABLE IF NOT EXISTS s.v (n INT)",
                          "CREATE TABLE IF NOT EXISTS v (n INT)");
                    },
                    work -> new Thread(work).start()))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(lake.version("v")).isOne();
    assertThat(lake.rows("SHOW TABLES IN s")).containsExactly("s v false");
  }

  /**
   * Two rows. The second waits until the root holds so many data files, and then for the statement.
   */
  private String rowsDuring(String statement, long dataFiles) {
    meanwhile =
        () ->
            CompletableFuture.runAsync(
                    () -> {
                      while (dataFiles() < dataFiles) {
                        LockSupport.parkNanos(5_000_000);
                      }
                      lake.run(statement);
                    },
                    work -> new Thread(work).start())
                .join();
    lake.spark()
        .udf()
        .register(
            "during",
            (UDF1<Long, Long>)
                id -> {
                  if (id == 1) {
                    meanwhile.run();
                  }
                  return id;
                },
            DataTypes.LongType);
    return "SELECT during(id) AS id FROM range(0, 2, 1, 2)";
  }

  private long dataFiles() {
    return TableFiles.toChange(TableLocation.of(lake.root())).filesUnder("").keySet().stream()
        .filter(path -> path.matches("(?!__manifest).*/data/.*\\.lance"))
        .count();
  }
}
