package io.lanceidx.spark.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.Lake;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A table keeps its comments and properties. */
class DescriptionsTest {
  private final Lake lake =
      Lake.create()
          .run(
              """
    CREATE TABLE t (id INT COMMENT 'the key', s STRUCT<a: INT COMMENT 'inner'>) COMMENT 'Docs'
    OPTIONS (unknown 'o') TBLPROPERTIES (
      'team' = 'ml', 'tokenizer' = 'bpe', 'primary_key' = 'id', 'version' = '3', 'file_format_version' = '2.2',
      'aws_region' = 'r', 'db.password' = 'hush', 'api_key' = 'hush', 'link' = 'https://a/b?sig=hush', 'source' = 'jdbc://me:hush@db')
    """);

  private Map<String, String> stored() {
    return lake.latest("t").properties();
  }

  @Test
  void keepsNoOptionAndNoSecret() {
    assertThat(stored())
        .isEqualTo(
            Map.of(
                "comment",
                "Docs",
                "team",
                "ml",
                "tokenizer",
                "bpe",
                "primary_key",
                "id",
                "version",
                "3"));
    assertThat(lake.version("t")).isOne();
    for (String name :
        List.of(
            "secret_access_key",
            "endpoint",
            "hf.token",
            "accessToken",
            "dbPwd",
            "max_rows_per_file")) {
      lake.refuses(
          "ALTER TABLE t SET TBLPROPERTIES ('%s' = '1')".formatted(name),
          "keeps no option and no secret");
    }
  }

  @Test
  void changesThemAndKeepsThemThroughOtherChanges() {
    lake.run(
        "ALTER TABLE t SET TBLPROPERTIES ('team' = 'data', 'a b' = 'é')",
        "ALTER TABLE t UNSET TBLPROPERTIES ('tokenizer', 'primary_key')",
        "COMMENT ON TABLE t IS NULL",
        "ALTER TABLE t ALTER COLUMN id COMMENT 'unique'",
        "ALTER TABLE t ALTER COLUMN s.a COMMENT 'deep'",
        "ALTER TABLE t ADD COLUMN n INT COMMENT 'length of id'",
        "ALTER TABLE t RENAME COLUMN id TO k",
        "INSERT OVERWRITE t VALUES (1, NULL, 2)",
        "CREATE OR REPLACE TABLE t AS SELECT * FROM t");
    lake.upkeep().setProperty("t", "comment", "New");
    lake.upkeep().unsetProperty("t", "version");
    assertThat(Lake.rows(lake.upkeep().properties("t")))
        .hasSize(3)
        .contains("comment New", "team data");
    assertThat(lake.rows("SHOW TBLPROPERTIES t")).hasSize(2).contains("team data");
    assertThat(lake.spark().table("t").schema().toDDL())
        .isEqualTo(
            "k INT COMMENT 'unique',s STRUCT<a: INT COMMENT 'deep'>,n INT COMMENT 'length of id'");
  }

  @Test
  void theOutputOfShowCreateTableRuns() {
    String statement = lake.spark().sql("SHOW CREATE TABLE t").first().getString(0);
    assertThat(statement).contains("COMMENT 'the key'", "COMMENT 'Docs'", "'team' = 'ml'");
    lake.run("DROP TABLE t", statement);
    assertThat(lake.spark().sql("SHOW CREATE TABLE t").first().getString(0)).isEqualTo(statement);
  }

  @Test
  void droppingAViewThatIsNotThereIsNoError() {
    lake.run(
        "CREATE TEMPORARY VIEW v AS SELECT 1",
        "DROP VIEW IF EXISTS v",
        "DROP VIEW IF EXISTS v",
        "DROP VIEW IF EXISTS lake.default.t");
    assertThat(lake.rows("SHOW TABLES")).containsExactly("default t false");
  }
}
