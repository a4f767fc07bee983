package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A catalog whose root is on S3. */
@Tag("slow")
class S3CatalogTest {
  @Test
  void takesItsTablesThroughTheirLife() throws Exception {
    try (S3Server server = S3Server.inMemory()) {
      Map<String, String> settings = new HashMap<>(Map.of("root", "s3://bucket/lake/"));
      server.options().forEach((name, value) -> settings.put("storage." + name, value));
      Lake lake =
          Lake.of(TestTables.newPath("unused"), settings)
              .run(
                  "CREATE TABLE b AS SELECT 2 AS x",
                  "CREATE NAMESPACE n",
                  "CREATE TABLE n.a AS SELECT 1 AS x",
                  "CREATE TABLE bb AS SELECT 4 AS x");
      lake.upkeep().createTag("b", "first");
      lake.run(
          "INSERT INTO b VALUES (9)",
          "CREATE INDEX i ON b (x)",
          "CREATE OR REPLACE TABLE b AS SELECT 3 AS x");

      assertThat(lake.upkeep().expireVersions("b", Instant.now()).first().getLong(0)).isEqualTo(2);

      assertThat(
              lake.rows(
                  "SELECT * FROM n.a UNION ALL SELECT * FROM b UNION ALL SELECT * FROM b VERSION AS OF 'first'"))
          .containsExactly("1", "2", "3");
      assertThat(lake.rows("DESCRIBE EXTENDED b").toString()).doesNotContain(S3Server.SECRET_KEY);
      // A URI's query must not swallow the path of a file that is to be deleted.
      lake.run("CREATE INDEX i ON bb (x)", "DROP INDEX i ON bb")
          .upkeep()
          .createTag("bb", "first", 1);
      assertThat(
              new LanceIndexes(lake.spark(), server.options())
                  .expireVersions("s3://bucket/lake/bb.lance?region=us-east-1", Instant.now())
                  .first()
                  .getLong(0))
          .isOne();

      try (RefusingS3 proxy = new RefusingS3(server)) {
        proxy.options().forEach((name, value) -> settings.put("storage." + name, value));
        Lake refused = Lake.of(TestTables.newPath("unused"), settings);
        for (String listing : List.of("b.lance%2f", "b.lance%2f_versions")) {
          proxy.refuse(503, request -> request.contains("list-type") && request.contains(listing));
          refused.refuses("DROP TABLE IF EXISTS b", "503");
        }
      }
      lake.run(
          "ALTER TABLE b ADD COLUMN y INT",
          "UPDATE b SET y = x",
          "MERGE INTO b USING n.a ON b.x = a.x WHEN NOT MATCHED THEN INSERT (x) VALUES (a.x)",
          "UPDATE b SET y = 7 WHERE x = 1");
      for (int attempt = 0; attempt < 2; attempt++) {
        lake.spark()
            .sql("SELECT 5, 5")
            .write()
            .option("txnAppId", "a")
            .option("txnVersion", 0)
            .insertInto("b");
        assertThat(lake.upkeep().compact("b", true).first().getString(3)).startsWith("tag 'first'");
        lake.upkeep().expireVersions("b", Instant.now());
      }
      assertThat(lake.rows("SELECT * FROM b")).containsExactly("1 7", "3 3", "5 5");

      lake.run("DROP TABLE b", "DROP NAMESPACE n CASCADE");
      assertThat(lake.rows("SHOW TABLES")).containsExactly("default bb false");
      assertThat(lake.rows("SELECT * FROM bb")).containsExactly("4");
    }
  }
}
