package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.assertHolds;
import static io.lanceidx.spark.write.Saves.ids;
import static io.lanceidx.spark.write.Saves.newTable;
import static io.lanceidx.spark.write.Saves.save;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Appending matches columns by name, and keeps to the types that another tool chose. */
class AppendTest {
  private static final String ONE_ROW =
      "SELECT 1L AS id, 'x' AS name, named_struct('a', 1, 'b', 2) AS s";

  @Test
  void matchesNamesInAnyOrderAndCaseAndWidensIntegers() {
    Path table = newTable();
    save(spark().sql(ONE_ROW), "default", table);
    save(
        spark().sql("SELECT named_struct('B', 2, 'a', 1) AS S, 'x' AS NAME, 1 AS id"),
        "append",
        table);
    assertHolds(table, spark().sql(ONE_ROW + " UNION ALL " + ONE_ROW));

    SparkSession exact = TestSpark.newSession();
    exact.conf().set("spark.sql.caseSensitive", "true");
    assertThatThrownBy(
            () -> save(exact.sql(ONE_ROW.replace("AS name", "AS NAME")), "append", table))
        .hasMessageContaining("column 'NAME' is not in the table, and the DataFrame lacks 'name'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "id, s | column 'name' is missing",
        "*, 1 AS more | column 'more' is not in the table",
        "'1' AS id, name, s | column 'id' is bigint in the table, but string",
        "id, name, named_struct('a', 1, 'b', 2L) AS s | column 's.b' is int in the table, but bigint",
        "id, name, array(1) AS s | column 's' is struct<a:int,b:int> in the table"
      })
  void refusesAMismatchBeforeWriting(String columns, String message) {
    Path table = newTable();
    save(spark().sql(ONE_ROW), "default", table);
    Dataset<Row> other = spark().sql("SELECT %s FROM (%s)".formatted(columns, ONE_ROW));
    assertThatThrownBy(() -> save(other, "append", table)).hasMessageContaining(message);
    assertThat(table.resolve("data").toFile().list()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"py023_clean", "py038_columns_swapped", "py038_stable_updated", "db12_clean"})
  void appendsToOtherToolsTables(String name) {
    Path table = TestTables.copy(TestTables.lance(name));
    Dataset<Row> rows = Twin.of(name).rows();
    save(rows, "append", table);
    assertHolds(table, rows.union(rows));
    assertThat(load(table).select("_rowid").distinct().count()).isEqualTo(2 * rows.count());
  }

  @Test
  void keepsUnsignedLargeFixedSizeAndTimeUnits() {
    Path table = TestTables.copy(TestTables.lance("java7_types"));
    assertThatThrownBy(() -> save(load(table), "append", table))
        .hasMessageContaining("column 'f16' is stored as");
    new TableBuilder(table).change(dataset -> dataset.dropColumns(List.of("f16")));
    Dataset<Row> rows = Twin.of("java7_types").rows().drop("f16");
    save(load(table), "append", table);
    assertHolds(table, rows.union(rows));
  }

  @ParameterizedTest
  @CsvSource({
    "py038_types, column 'dict' is dictionary-encoded",
    "py023_legacy_format, 'its file format, 0.1, is not written'"
  })
  void refusesTablesThatItCannotAppendTo(String name, String message) {
    Path table = TestTables.copy(TestTables.lance(name));
    assertThatThrownBy(() -> save(load(table), "append", table)).hasMessageContaining(message);
    save(ids(0, 3), "overwrite", table);
    assertHolds(table, ids(0, 3));
  }

  @Test
  void refusesValuesThatTheStoredTypeCannotHold() {
    assertRefuses(Field.notNullable("c", TableBuilder.INT), "1", "NULL", "is not nullable");
    assertRefuses(
        Field.nullable("c", new ArrowType.Int(8, false)), "255S", "256S", "can't hold 256");
    assertRefuses(
        Field.nullable("c", new ArrowType.FixedSizeBinary(2)),
        "X'0102'",
        "X'01'",
        "can't hold 1 bytes");
    assertRefuses(
        Field.nullable("c", new ArrowType.Timestamp(TimeUnit.SECOND, "UTC")),
        "timestamp_seconds(-1)",
        "timestamp_millis(1)",
        "can't hold 1000 microseconds");
    assertRefuses(
        nested(new ArrowType.FixedSizeList(2), Field.nullable("item", TableBuilder.INT)),
        "array(1, 2)",
        "array(1)",
        "holds lists of 2 values");
  }

  @Test
  void writesNullsAboveFieldsThatForbidThem() {
    Field item = Field.notNullable("item", TableBuilder.INT);
    assertTakes(nested(new ArrowType.FixedSizeList(2), item), "array(1, 2)");
    assertTakes(nested(ArrowType.LargeList.INSTANCE, item), "array(1, 2, 3)");
    assertTakes(
        nested(ArrowType.Struct.INSTANCE, Field.notNullable("s", TableBuilder.STRING)),
        "named_struct('s', 'x')");
    assertTakes(Field.nullable("c", new ArrowType.Date(DateUnit.MILLISECOND)), "DATE'1969-07-20'");
    assertTakes(
        Field.nullable("c", new ArrowType.Decimal(20, 2, 256)), "CAST(-1.25 AS DECIMAL(20, 2))");
  }

  private static Field nested(ArrowType type, Field child) {
    return new Field("c", FieldType.nullable(type), List.of(child));
  }

  private static void assertTakes(Field column, String value) {
    Path table = TableBuilder.create(column).path();
    Dataset<Row> rows = ids(0, 6).selectExpr("IF(id = 1, %s, NULL) AS c".formatted(value));
    save(rows, "append", table);
    assertHolds(table, rows);
  }

  private static void assertRefuses(Field column, String good, String bad, String message) {
    Path table = TableBuilder.create(column).path();
    Dataset<Row> fits = spark().sql("SELECT %s AS c".formatted(good));
    save(fits, "append", table);
    assertThatThrownBy(() -> save(spark().sql("SELECT %s AS c".formatted(bad)), "append", table))
        .hasMessageContainingAll("column 'c'", message);
    assertHolds(table, fits);
  }
}
