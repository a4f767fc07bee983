package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.DeclareTableRequest;

/** A catalog whose tables a service names, on a local disk. */
class CatalogServiceTest {
  private final Path root = TestTables.newPath("served");

  private RestService service(String... settings) throws IOException {
    Map<String, String> all = new HashMap<>(Map.of("root", root.toString()));
    Arrays.stream(settings).forEach(setting -> all.put(setting, "true"));
    return new RestService(all);
  }

  @Test
  void takesItsTablesThroughTheirLife() throws IOException {
    try (RestService service = service()) {
      Lake lake =
          service
              .lake("auth_token", RestService.TOKEN)
              .run(
                  "CREATE NAMESPACE a",
                  "CREATE NAMESPACE a.b",
                  "CREATE NAMESPACE c",
                  "CREATE NAMESPACE d",
                  "CREATE TABLE a.b.t AS SELECT id, id % 3 AS c FROM range(30)",
                  "CREATE INDEX i ON a.b.t (c)",
                  "INSERT INTO a.b.t VALUES (30, 0)",
                  "DELETE FROM a.b.t WHERE id < 3",
                  "ALTER TABLE a.b.t ADD COLUMN note STRING",
                  "CREATE TABLE x (n INT)",
                  "CREATE TABLE y (n INT)",
                  "CREATE TABLE z (n INT)",
                  "CREATE OR REPLACE TABLE z AS SELECT 7 AS n");
      lake.upkeep().refreshIndexes("lake.a.b.t");

      Dataset<Row> counts = lake.spark().sql("SELECT c, COUNT(*) FROM a.b.T GROUP BY c");
      assertThat(Lake.rows(counts)).containsExactly("0 10", "1 9", "2 9");
      assertThat(counts.queryExecution().executedPlan().toString())
          .contains("PushedAggregates", "scan=0");
      assertThat(lake.rows("SELECT COUNT(*) FROM a.b.t VERSION AS OF 1")).containsExactly("30");
      assertThat(service.lake("api_key", RestService.API_KEY, "parent", "a.b").rows("SHOW TABLES"))
          .containsExactly("default t false");

      lake.refuses(
          "CREATE TABLE failed AS SELECT id FROM range(1) WHERE assert_true(id < 0, 'no rows') IS NULL",
          "no rows");
      assertThat(lake.rows("SHOW TABLES"))
          .containsExactly("default x false", "default y false", "default z false");
      assertThat(lake.rows("SHOW NAMESPACES")).containsExactly("a", "c", "d", "default");
      assertThat(service.requests()).anyMatch(request -> request.contains("page_token"));
      assertThat(
              lake.run("CREATE TABLE failed AS SELECT 8 AS n")
                  .rows("SELECT * FROM failed UNION SELECT * FROM z"))
          .containsExactly("7", "8");

      lake.refuses("SELECT * FROM `a$b$t`", "TABLE_OR_VIEW_NOT_FOUND");
      lake.refuses("CREATE TABLE `a$b$u` (n INT)", "can't be a name");
      lake.refuses("CREATE TABLE nowhere.t (n INT)", "SCHEMA_NOT_FOUND");
      lake.refuses("ALTER TABLE x RENAME TO w", "Not supported");
      lake.refuses("DROP NAMESPACE a", "SCHEMA_NOT_EMPTY");
      lake.run(
          "DROP NAMESPACE a CASCADE", "DROP NAMESPACE c", "DROP TABLE x", "DROP TABLE IF EXISTS x");
      assertThat(lake.rows("SHOW NAMESPACES")).containsExactly("d", "default");
      assertThat(root.toFile().list())
          .noneMatch(folder -> folder.contains("a$b") || folder.equals("x.lance"));
    }
  }

  @Test
  void leavesANameThatAnotherWriterHasReserved() throws IOException {
    try (RestService service = service();
        DirectoryNamespace other = new DirectoryNamespace()) {
      Lake lake = service.lake("auth_token", RestService.TOKEN).run("CREATE NAMESPACE n");
      other.initialize(Map.of("root", root.toString()), LanceRuntime.allocator());
      other.declareTable(new DeclareTableRequest().id(List.of("n", "t")));

      lake.refuses("CREATE TABLE n.t (x INT)", "ALREADY_EXISTS");
      // Some versions of Spark load the table first.
      assertThatThrownBy(() -> lake.run("CREATE OR REPLACE TABLE n.t AS SELECT 1 AS x"))
          .hasMessageFindingMatch("there is no manifest|another write has taken its name");
      lake.run("DROP TABLE n.t")
          .refuses(
              "CREATE TABLE n.t (x INT) TBLPROPERTIES (file_format_version = '9')",
              "file_format_version");
      assertThat(lake.run("CREATE TABLE n.t AS SELECT 2 AS x").rows("SELECT * FROM n.t"))
          .containsExactly("2");
    }
  }

  @Test
  void proceduresTakeItsNames() throws IOException {
    assumeFalse(TestSpark.spark().version().startsWith("3."), "CALL came with Spark 4");
    try (RestService service = service()) {
      Lake lake =
          service
              .lake("headers.Authorization", "Bearer " + RestService.TOKEN)
              .run(
                  "CREATE NAMESPACE n",
                  "CREATE TABLE n.t AS SELECT 1 AS c",
                  "CALL system.create_index('n.t', 'c')");
      assertThat(lake.rows("CALL system.describe_indexes('lake.n.t')"))
          .singleElement()
          .asString()
          .contains("c_idx");
    }
  }

  @Test
  @Tag("slow")
  void aFailureIsNeverAMissingTable() throws IOException {
    try (RestService service = service()) {
      Lake lake =
          service
              .lake("auth_token", RestService.TOKEN)
              .run("CREATE NAMESPACE n", "CREATE TABLE n.t AS SELECT 1 AS x");
      failsEveryStatement(service.lake("auth_token", "wrong-5ec7e7"), "does not accept");
      for (RestService.Fault fault :
          List.of(
              new RestService.Fault(401, "Who are you?"),
              new RestService.Fault(503, "<html>Try later</html>"),
              new RestService.Fault(404, "No such route"))) {
        service.fail(path -> fault);
        failsEveryStatement(lake, fault.body());
      }
      service.fail(path -> new RestService.Fault(0, ""));
      service
          .lake("auth_token", RestService.TOKEN, "request_timeout", "1")
          .refuses("DROP TABLE IF EXISTS n.t", "did not answer within 1 s");

      AtomicInteger busy = new AtomicInteger(2);
      service.fail(
          path ->
              busy.getAndDecrement() > 0
                  ? new RestService.Fault(503, "{\"code\":17,\"error\":\"busy\"}")
                  : null);
      assertThat(lake.rows("SELECT * FROM n.t")).containsExactly("1");
    }
  }

  private static void failsEveryStatement(Lake lake, String cause) {
    for (String statement :
        List.of(
            "SELECT * FROM n.t",
            "SHOW TABLES IN n",
            "DROP TABLE IF EXISTS n.t",
            "CREATE TABLE IF NOT EXISTS n.t (x INT)")) {
      assertThat(catchThrowable(() -> lake.rows(statement)))
          .as(statement)
          .isInstanceOf(LanceIdxException.class)
          .hasMessageContainingAll("catalog service http://127.0.0.1", cause)
          .hasMessageNotContaining("5ec7e7");
    }
  }

  @Test
  void readsManagedVersionsThroughTheServiceAndChangesNothing() throws IOException {
    Path table = root.resolve("t.lance");
    TestSpark.spark().range(5).write().format("lance-idx").save(table.toString());
    TestSpark.spark().range(2).write().format("lance-idx").mode("append").save(table.toString());
    try (RestService service = service("table_version_tracking_enabled")) {
      Lake lake = service.lake("auth_token", RestService.TOKEN);
      assertThat(lake.rows("SELECT COUNT(*), SUM(id) FROM t")).containsExactly("7 11");
      assertThat(lake.rows("SELECT * FROM t VERSION AS OF 1")).hasSize(5);
      assertThat(lake.upkeep().history("t").count()).isEqualTo(2);

      for (String change :
          List.of(
              "INSERT INTO t VALUES (1)",
              "DELETE FROM t WHERE id = 1",
              "TRUNCATE TABLE t",
              "CREATE INDEX i ON t (id)",
              "ALTER TABLE t ADD COLUMN n INT",
              "CREATE OR REPLACE TABLE t AS SELECT 1 AS n",
              "CREATE TABLE u (n INT)")) {
        lake.refuses(change, "manages its versions");
      }
      assertThatThrownBy(() -> lake.upkeep().compact("t"))
          .hasMessageContaining("manages its versions");
      assertThatThrownBy(() -> lake.upkeep().expireVersions("t", Instant.now()))
          .hasMessageContaining("manages its versions");
      assertThat(Engine.ofJvm().snapshots().history(TableLocation.of(table))).hasSize(2);

      Dataset<Row> loaded = lake.spark().table("t");
      service.fail(
          path ->
              path.contains("/version/")
                  ? new RestService.Fault(404, "The URL was not found here")
                  : null);
      assertThatThrownBy(loaded::count).hasMessageContaining("not found here");
      lake.refuses("SELECT * FROM t", "not found here");
    }
  }

  @Test
  void implNamesAnotherClient() {
    Lake lake =
        Lake.of(root, Map.of("impl", RenamingNamespace.class.getName(), "root", root.toString()))
            .run(
                "CREATE NAMESPACE m",
                "CREATE NAMESPACE n",
                "CREATE NAMESPACE lake.lake",
                "CREATE TABLE lake.lake.u (x INT)",
                "ALTER TABLE lake.lake.u RENAME TO v",
                "CREATE TABLE m.a AS SELECT 1 AS x",
                "CREATE TABLE n.taken (x INT)",
                "ALTER TABLE m.a RENAME TO b",
                "ALTER TABLE lake.m.b RENAME TO lake.n.c");
    lake.refuses("ALTER TABLE n.c RENAME TO taken", "ALREADY_EXISTS");
    assertThat(lake.rows("SHOW TABLES IN m")).isEmpty();
    assertThat(lake.rows("SHOW TABLES IN lake.lake")).containsExactly("lake v false");
    assertThat(lake.rows("SELECT * FROM n.c")).containsExactly("1");

    Lake.of(root, Map.of("impl", "glue")).refuses("SHOW TABLES", "'glue' can't be used");
    assertThatThrownBy(() -> Lake.of(root, Map.of("impl", "rest"))).hasMessageContaining("'uri'");
  }
}
