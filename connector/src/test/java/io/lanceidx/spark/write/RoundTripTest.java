package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.assertHolds;
import static io.lanceidx.spark.write.Saves.assertSameRows;
import static io.lanceidx.spark.write.Saves.ids;
import static io.lanceidx.spark.write.Saves.newTable;
import static io.lanceidx.spark.write.Saves.save;
import static io.lanceidx.spark.write.Saves.writer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.TableLocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is saved comes back the same, or is refused by its column's name. */
class RoundTripTest {
  private static final List<String> SCALARS =
      List.of(
          "id % 2 = 0",
          "CAST(id % 100 AS BYTE)",
          "CAST(-id AS SHORT)",
          "CAST(id AS INT)",
          "CAST(id / 7 AS FLOAT)",
          "element_at(array(DOUBLE('NaN'), DOUBLE('-0.0'), id / 3), INT(id % 3) + 1)",
          "CAST(id / 100 AS DECIMAL(9, 2))",
          "CAST(-id * 1e20 AS DECIMAL(38, 10))",
          "repeat('é', INT(id % 5))",
          "unhex(hex(id))",
          "date_from_unix_date(INT(id) - 5000)",
          "timestamp_micros(id * 1001)",
          "CAST(timestamp_micros(-id) AS TIMESTAMP_NTZ)");

  private static final List<String> NESTED =
      List.of(
          "array_repeat(IF(id % 5 = 0, NULL, id), INT(id % 4))",
          "array(array('a', NULL), NULL, array_repeat('b', INT(id % 2)))",
          "named_struct('d', CAST(id AS DECIMAL(20, 3)), 'inner', IF(id % 2 = 0, NULL, named_struct('s', 'x')))",
          "array(named_struct('a', id, 'b', array(1.5)), NULL)",
          "CAST(array() AS ARRAY<DECIMAL(30, 1)>)",
          "CAST(array() AS ARRAY<STRUCT<s: STRING>>)",
          "CAST(array(NULL) AS ARRAY<STRING>)",
          "CAST(NULL AS STRUCT<a: INT, b: ARRAY<STRING>>)",
          "CAST(NULL AS ARRAY<ARRAY<INT>>)",
          "named_struct('a', CAST(NULL AS INT))");

  private static final List<String> MAPS =
      List.of(
          "map('a', id, 'b', NULL)",
          "map_filter(map(id, array(1.5), -1, NULL), (k, v) -> id % 2 = 0)",
          "array(named_struct('m', map(1, named_struct('x', 'y'))))",
          "CAST(map() AS MAP<STRING, STRING>)",
          "CAST(NULL AS MAP<STRING, INT>)");

  private final Path table = newTable();

  @Test
  void scalars() {
    assertRoundTrip(SCALARS);
  }

  @Test
  void nestedTypes() {
    assertRoundTrip(NESTED);
  }

  @Test
  void intervals() {
    assumeFalse(spark().version().startsWith("3."), "Spark 3.5 saves no interval");
    assertRoundTrip(List.of("make_dt_interval(INT(id))"));
  }

  @Test
  void maps() {
    assertRoundTrip(MAPS);
  }

  @Test
  void rowsThatAreWiderThanABatch() {
    Dataset<Row> wide = ids(0, 6).selectExpr("id", "repeat(STRING(id), 9000000) AS text");
    save(wide, "default", table);
    assertSameRows(load(table).selectExpr("id", "md5(text)"), wide.selectExpr("id", "md5(text)"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "named_struct('n', 1, 'e', struct()) AS s | column 's.e' holds struct<>",
        "named_struct('v', NULL) AS s | column 's.v' holds void",
        "1 AS `a.b` | column 'a.b' has a dot",
        "1 AS _rowid | column '_rowid' has a name that Lance reserves",
        "1 AS ID | column 'ID' appears twice",
        "CAST(X'C328' AS STRING) AS text | column 'text' holds a string that is not UTF-8"
      })
  void refusesWhatLanceCannotHold(String column, String message) {
    assertThatThrownBy(() -> save(ids(0, 1).selectExpr("id", column), "default", table))
        .hasMessageContaining(message);
    assertThat(Engine.ofJvm().snapshots().exists(TableLocation.of(table))).isFalse();
  }

  @Test
  void refusesWhatAnOlderFormatWouldLose() {
    DataFrameWriter<Row> map = writer(spark().sql("SELECT map(1, 2) AS m"));
    assertThatThrownBy(() -> map.option("file_format_version", "2.1").save(table.toString()))
        .hasMessageContaining("column 'm' holds a map");
    DataFrameWriter<Row> struct = writer(spark().sql("SELECT CAST(NULL AS STRUCT<a: INT>) AS s"));
    assertThatThrownBy(() -> struct.option("file_format_version", "2.0").save(table.toString()))
        .hasMessageContaining("column 's' holds a NULL struct");
  }

  /** Each column is NULL in every seventh row. One task writes more than a batch, one a row. */
  private void assertRoundTrip(List<String> expressions) {
    List<String> columns = new ArrayList<>(List.of("id"));
    for (String expression : expressions) {
      columns.add("IF(id %% 7 = 3, NULL, %s) AS c%d".formatted(expression, columns.size()));
    }
    Dataset<Row> rows =
        spark()
            .range(0, 9000, 1, 1)
            .union(spark().range(3, 5, 1, 2))
            .selectExpr(columns.toArray(String[]::new));
    save(rows, "default", table);
    assertHolds(table, rows);
  }
}
