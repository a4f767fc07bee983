package io.lanceidx.spark.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.ArrowRows;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change of columns, or a copy of them, keeps what the other columns and other tools rely on. */
class ColumnChangesTest {
  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1"})
  void dropsNoFieldOfAPackedStruct(String format) {
    Field packed =
        new Field(
            "s",
            new FieldType(true, ArrowType.Struct.INSTANCE, null, Map.of("packed", "true")),
            List.of(
                Field.notNullable("a", TableBuilder.LONG),
                Field.notNullable("b", TableBuilder.LONG)));
    Lake lake =
        Lake.with(
            TableBuilder.create(
                    TestTables.newPath("t.lance"),
                    format,
                    false,
                    ArrowRows.file(
                        new Schema(List.of(TableBuilder.column("id", TableBuilder.LONG), packed)),
                        List.of(Map.of("id", 0L, "s", Map.of("a", 1L, "b", 2L)))))
                .path());

    lake.refuses("ALTER TABLE t DROP COLUMN s.a", "packed struct");
    assertThat(lake.run("ALTER TABLE t RENAME COLUMN s.a TO c").rows("SELECT s.c, s.b FROM t"))
        .containsExactly("1 2");
    assertThat(lake.run("ALTER TABLE t DROP COLUMN s").rows("SELECT * FROM t"))
        .containsExactly("0");
  }

  @Test
  void dropsNoColumnThatIsAllThatSomeRowsStore() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t AS SELECT 1 AS a",
                "ALTER TABLE t ADD COLUMN b INT",
                "INSERT INTO t VALUES (2, 3)");
    lake.refuses("ALTER TABLE t DROP COLUMN a", "store no other column");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("1 null", "2 3");

    lake.upkeep().compact("t");
    assertThat(lake.run("ALTER TABLE t DROP COLUMN a").rows("SELECT * FROM t"))
        .containsExactly("3", "null");
  }

  @Test
  void addsAMap() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t OPTIONS (file_format_version '2.2') AS SELECT 1 AS a",
                "ALTER TABLE t ADD COLUMN m MAP<STRING, INT>",
                "INSERT INTO t VALUES (2, map('k', 3))");
    lake.upkeep().compact("t");
    assertThat(lake.rows("SELECT a, m['k'], m IS NULL FROM t"))
        .containsExactly("1 null true", "2 3 false");
  }

  @Test
  void leavesAloneTheColumnsThatAnotherToolsRulesName() {
    Lake lake = Lake.with(TestTables.ofLanceDb("db12_rules"));
    Schema before = schemaOf(lake, "t");
    lake.refuses("ALTER TABLE t RENAME COLUMN n TO m", "computed_column");
    lake.refuses("ALTER TABLE t DROP COLUMN n", "computed_column");
    lake.refuses("ALTER TABLE t RENAME COLUMN text TO body", "embedding_functions");
    lake.refuses("ALTER TABLE t DROP COLUMN id", "primary key");

    lake.run(
        "ALTER TABLE t RENAME COLUMN name TO title", "ALTER TABLE t RENAME COLUMN title TO name");
    assertSameMetadata(schemaOf(lake, "t"), before);
    lake.run("ALTER TABLE t DROP COLUMN doubled", "ALTER TABLE t DROP COLUMN n");
  }

  @Test
  void metadataSurvivesACopyWhereverItsColumnsDo() {
    Lake lake = Lake.with(TestTables.ofLanceDb("db12_rules"));
    Schema before = schemaOf(lake, "t");
    assertThat(before.getCustomMetadata()).containsKeys("embedding_functions", "owner");

    lake.run(
        "CREATE OR REPLACE TABLE t AS SELECT * FROM t",
        "CREATE TABLE u AS SELECT vector, upper(text) AS text FROM t",
        "CREATE TABLE v AS SELECT text, doubled FROM t");
    assertSameMetadata(schemaOf(lake, "t"), before);
    lake.refuses("ALTER TABLE t DROP COLUMN id", "primary key");
    assertThat(schemaOf(lake, "u").getCustomMetadata()).isEqualTo(before.getCustomMetadata());
    assertThat(schemaOf(lake, "v").getCustomMetadata()).containsOnlyKeys("owner");
    assertThat(schemaOf(lake, "v").findField("text").getMetadata()).containsEntry("unit", "words");
    assertThat(schemaOf(lake, "v").findField("doubled").getMetadata())
        .doesNotContainKey("computed_column");

    lake.spark().table("t").write().format("lance-idx").save(lake.path("w").toString());
    assertThat(schemaOf(lake, "w").getCustomMetadata()).isEqualTo(before.getCustomMetadata());
  }

  @Test
  void aCachedNameShowsTheColumnThatAnotherWriterHasAdded() {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT 1 AS a", "CACHE TABLE t");
    new TableBuilder(lake.path("t"))
        .change(table -> table.addColumns(List.of(TableBuilder.column("b", TableBuilder.INT))));
    try {
      assertThat(lake.run("CREATE OR REPLACE TABLE t AS SELECT * FROM t").rows("SELECT * FROM t"))
          .containsExactly("1 null");
    } finally {
      lake.spark().catalog().clearCache();
    }
  }

  private static void assertSameMetadata(Schema found, Schema expected) {
    assertThat(found.getCustomMetadata()).isEqualTo(expected.getCustomMetadata());
    for (String column : List.of("text", "doubled")) {
      assertThat(found.findField(column).getMetadata())
          .containsAllEntriesOf(expected.findField(column).getMetadata());
    }
  }

  private static Schema schemaOf(Lake lake, String table) {
    AtomicReference<Schema> schema = new AtomicReference<>();
    new TableBuilder(lake.path(table)).change(dataset -> schema.set(dataset.getSchema()));
    return schema.get();
  }
}
