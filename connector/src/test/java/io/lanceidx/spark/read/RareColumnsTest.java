package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.WriteParams;

/** Uncommon types and names. {@code dev/fixtures/rare_types.py} wrote the stored tables. */
class RareColumnsTest {
  private static final String BLOBS =
      "SELECT id, CAST(text AS BINARY) content FROM"
          + " VALUES (0, ''), (1, 'one'), (2, NULL), (4, ''), (5, 'five') AS v(id, text)";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          large_list | array(1, NULL)                | CAST(array() AS ARRAY<INT>)
          date64     | DATE '1969-12-31'             | DATE '2024-02-29'
          seconds    | make_dt_interval(0, 0, 0, 90) | make_dt_interval(0, 0, 0, -1)
          nanos      | make_dt_interval(0, 0, 0, 1.5) | make_dt_interval(0, 0, 0, 0.000002)
          fixed      | X'6162'                       | X'00FF'
          nothing    | NULL                          | NULL
          decimal256 | -1.25                         | CAST('1e27' AS DECIMAL(30, 2))
          json       | '{"a":1}'                     | '[true]'
          """)
  void readsAndCounts(String column, String first, String last) {
    Twin table =
        Twin.of(
            stored("plain"),
            "SELECT * FROM VALUES (0, %s), (1, NULL), (2, %s) AS v(id, %s)"
                .formatted(first, last, column));

    for (String sql :
        List.of(
            "SELECT id, c FROM t",
            "SELECT id FROM t WHERE c IS NULL",
            "SELECT COUNT(c), COUNT(DISTINCT c) FROM t")) {
      table.assertQuery(sql.replaceAll("\\bc\\b", column)).matchesPlainSpark();
    }
  }

  @Test
  void readsDictionariesInsideOtherColumns() {
    Twin.of(
            stored("dictionaries"),
            """
            SELECT * FROM VALUES
              (0, named_struct('label', 'red'), array('red', NULL), '{"a":1}'),
              (1, named_struct('label', NULL), array(), NULL),
              (2, named_struct('label', 'blue'), array('blue'), '[true]')
              AS v(id, in_struct, in_list, json)
            """)
        .assertQuery("SELECT * FROM t")
        .matchesPlainSpark();
  }

  @Test
  void readsMaps() {
    Field entries =
        new Field(
            "entries",
            FieldType.notNullable(ArrowType.Struct.INSTANCE),
            List.of(Field.notNullable("key", TableBuilder.INT), column("value", TableBuilder.INT)));
    Path path =
        TableBuilder.create(
                TestTables.newPath("t.lance"),
                new WriteParams.Builder().withDataStorageVersion("2.2"),
                new Field("m", FieldType.nullable(new ArrowType.Map(false)), List.of(entries)))
            .appendValues(Map.of(1, 10), null, Map.of(), Map.of(2, 20, 3, 30))
            .path();

    Twin.of(path, "SELECT * FROM VALUES (map(1, 10)), (NULL), (map()), (map(2, 20, 3, 30)) AS v(m)")
        .assertQuery("SELECT m IS NULL, sort_array(map_entries(m)) FROM t")
        .matchesPlainSpark();
  }

  @ParameterizedTest
  @ValueSource(strings = {"time", "huge"})
  void anUnreadableColumnFailsOnlyTheQueriesThatUseIt(String column) {
    Twin table = Twin.of(stored("plain"), "SELECT 1");

    table.assertQuery("SELECT COUNT(*), SUM(id) FROM t").returns(3L, 3L);
    for (String sql :
        List.of(
            "SELECT `c` FROM t",
            "SELECT COUNT(`c`) FROM t",
            "SELECT id FROM t WHERE `c` IS NULL")) {
      assertThatThrownBy(() -> table.assertQuery(sql.replace("`c`", column)))
          .hasMessageContaining("Column " + column + " of Lance table");
    }
  }

  @Test
  void readsBlobsThatPylanceWrote() {
    assertBlobs(stored("blobs"));

    Path renamed =
        new TableBuilder(TestTables.copy(stored("blobs"))).rename("content", "a b").path();
    Twin.of(renamed, BLOBS)
        .assertQuery("all rows", rows -> rows.toDF("id", "content"))
        .matchesPlainSpark();
  }

  @ParameterizedTest
  @CsvSource({"2.0, false", "2.0, true", "2.1, false", "2.1, true"})
  void readsBlobs(String format, boolean stableRowIds) {
    String[] texts = {"", "one", null, "gone", "", "five"};
    FieldType blob =
        new FieldType(
            true, ArrowType.LargeBinary.INSTANCE, null, Map.of("lance-encoding:blob", "true"));
    assertBlobs(
        TableBuilder.create(
                TestTables.newPath("t.lance"),
                new WriteParams.Builder()
                    .withDataStorageVersion(format)
                    .withEnableStableRowIds(stableRowIds),
                column("id", TableBuilder.INT),
                new Field("content", blob, List.of()))
            .append(texts.length, 3, id -> new Object[] {id, texts[id]})
            .bitmap("id")
            .delete("id = 3")
            .path());
  }

  private static void assertBlobs(Path path) {
    Twin table = Twin.of(path, BLOBS);
    table.assertQuery("SELECT * FROM t").matchesPlainSpark();
    table.assertQuery("SELECT content FROM t WHERE id = 5").matchesPlainSpark();
    table.assertQuery("SELECT COUNT(content), SUM(length(content)) FROM t").returns(4L, 7L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"it's", "say \"hi\"", "back\\slash", "a b", "*"})
  void aColumnNameStaysText(String name) {
    Twin table = assertIndexAnswersOn(name);

    table.assertQuery(name, rows -> rows.where(col(quoted(name)).equalTo(7))).matchesPlainSpark();
    table.assertQuery(name, rows -> rows.where("id < 3")).matchesPlainSpark();
  }

  @ParameterizedTest
  @ValueSource(strings = {"back`tick", "`quoted`", ""})
  void aNameThatLanceCannotScanIsServedOnlyByItsIndex(String name) {
    Twin table = assertIndexAnswersOn(name);

    assertThatThrownBy(() -> table.load().where(col(quoted(name)).equalTo(7)).collectAsList())
        .hasMessageContainingAll("Column '" + name + "' of Lance table", "Rename it");
  }

  private static Twin assertIndexAnswersOn(String name) {
    Path path =
        TableBuilder.create(column("id", TableBuilder.INT), column("v", TableBuilder.INT))
            .append(1000, 1000, id -> new Object[] {id, id % 500})
            .bitmap("v")
            .rename("v", name)
            .path();
    org.apache.spark.sql.Column named = col(quoted(name));
    Twin table =
        Twin.of(
            path,
            "SELECT CAST(id AS INT) id, CAST(id % 500 AS INT) "
                + quoted(name)
                + " FROM range(1000)");

    table
        .assertQuery(name, rows -> rows.where(named.lt(3)).groupBy(named).count())
        .matchesPlainSpark()
        .usesIndex();
    table.assertQuery(name, rows -> rows.where(named.equalTo(7)).select("id")).matchesPlainSpark();
    return table;
  }

  private static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private static Path stored(String name) {
    return Path.of("src/test/resources/rare-types", name + ".lance");
  }
}
