package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.write.Saves.assertHolds;
import static io.lanceidx.spark.write.Saves.ids;
import static io.lanceidx.spark.write.Saves.newTable;
import static io.lanceidx.spark.write.Saves.save;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.StorageHints;
import io.lanceidx.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.lance.WriteParams;

/** Vectors, blobs and JSON take appends, and stay what they are in a copy of their table. */
class StorageHintsTest {
  private static final String VECTOR = "IF(id = 1, NULL, array(FLOAT(id), FLOAT(0.5)))";
  private static final String JSON = "IF(id = 1, NULL, concat('{\"k\":', id, '}'))";
  private static final String BYTES = "CAST(repeat('b', INT(id) + 1) AS BINARY)";

  static List<Arguments> columns() {
    return List.of(
        Arguments.of("2.0", vector("c"), VECTOR),
        Arguments.of("2.1", vector("c"), VECTOR),
        Arguments.of("2.1", struct(vector("v")), "named_struct('v', " + VECTOR + ")"),
        Arguments.of("2.1", list(vector("item")), "array_repeat(" + VECTOR + ", INT(id))"),
        Arguments.of("2.1", json("c"), JSON),
        Arguments.of("2.2", json("c"), JSON),
        Arguments.of("2.0", blob("c"), BYTES),
        Arguments.of("2.1", blob("c"), BYTES),
        Arguments.of("2.1", blob("c"), "IF(id = 1, NULL, IF(id = 2, X'', " + BYTES + "))"));
  }

  @ParameterizedTest
  @MethodSource("columns")
  void survivesAnAppendAndACopy(String format, Field column, String values) {
    Path table = create(format, column);
    Dataset<Row> rows = ids(0, 5).selectExpr(values + " AS c");
    save(rows, "append", table);
    assertHolds(table, rows);

    Path copy = newTable();
    save(load(table), "default", copy);
    save(rows, "append", copy);

    assertHolds(copy, rows.union(rows));
    assertThat(storedForm(copy)).isEqualTo(storedForm(table));
  }

  @Test
  void copiesAndAppendsToPylancesJson() {
    Path table = TestTables.copy(TestTables.faultyLance("py038_json"));
    Path copy = newTable();
    Dataset<Row> rows = load(table);

    save(rows, "default", copy);
    save(load(copy), "append", table);

    assertThat(storedForm(copy)).isEqualTo(storedForm(table));
    assertHolds(table, load(copy).union(load(copy)));
  }

  @Test
  void keepsTheNullsOfABlobBesideAList() {
    Dataset<Row> rows =
        ids(0, 5)
            .selectExpr("array(id) AS l", "IF(id = 1, NULL, IF(id = 2, X'', " + BYTES + ")) AS c")
            .withMetadata("c", Metadata.fromJson("{\"lance-encoding:blob\": \"true\"}"));
    Path table = newTable();
    save(rows, "default", table);
    assertHolds(table, rows);
    assertThat(storedForm(table)).contains("LargeBinary blob");
  }

  @Test
  void makesAVectorOfAListThatHasASize() {
    Metadata two = Metadata.fromJson("{\"arrow.fixed-size-list.size\": 2}");
    Path table = newTable();
    save(ids(0, 5).selectExpr(VECTOR + " AS c").withMetadata("c", two), "default", table);
    assertThat(storedForm(table)).startsWith("FixedSizeList(2)");

    Dataset<Row> longer = ids(0, 5).selectExpr("array(1F, 2F, 3F) AS c").withMetadata("c", two);
    assertThatThrownBy(() -> save(longer, "overwrite", table))
        .hasMessageContainingAll(
            "column 'c' holds lists of 2 values", "arrow.fixed-size-list.size");
  }

  @Test
  void refusesToAppendNestedJson() {
    Path table = create("2.1", struct(json("j")));
    Dataset<Row> rows = ids(0, 5).selectExpr("named_struct('j', " + JSON + ") AS c");
    assertThatThrownBy(() -> save(rows, "append", table)).hasMessageContaining("holds nested JSON");
    assertThat(TestSpark.load(table).collectAsList()).isEmpty();
  }

  @Test
  void savesNestedJsonAsText() {
    Dataset<Row> rows =
        ids(0, 5)
            .selectExpr(JSON + " AS j")
            .withMetadata("j", Metadata.fromJson("{\"ARROW:extension:name\": \"arrow.json\"}"))
            .selectExpr("struct(j) AS c");
    Path table = newTable();
    save(rows, "default", table);
    assertHolds(table, rows);
    assertThat(storedForm(table)).containsExactly("Struct", "Utf8");
  }

  @Test
  void refusesTextThatIsNotJson() {
    Path table = create("2.1", json("c"));
    assertThatThrownBy(() -> save(ids(0, 1).selectExpr("'{oops' AS c"), "append", table))
        .hasMessageContaining("JSON");
    assertThat(load(table).count()).isZero();
  }

  private static Path create(String format, Field column) {
    WriteParams.Builder params = new WriteParams.Builder().withDataStorageVersion(format);
    return TableBuilder.create(TestTables.newPath("t.lance"), params, column).path();
  }

  /** The types that lance-core reports, depth first. */
  private static List<String> storedForm(Path table) {
    List<String> types = new ArrayList<>();
    new TableBuilder(table).change(stored -> addTypes(stored.getSchema().getFields(), types));
    return types;
  }

  private static void addTypes(List<Field> fields, List<String> types) {
    for (Field field : fields) {
      Map<String, String> metadata = field.getMetadata();
      types.add(
          field.getType()
              + (metadata.containsKey("lance-encoding:blob") ? " blob" : "")
              + metadata.getOrDefault("ARROW:extension:name", ""));
      addTypes(field.getChildren(), types);
    }
  }

  private static Field vector(String name) {
    Field item = Field.nullable("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
    return new Field(name, FieldType.nullable(new ArrowType.FixedSizeList(2)), List.of(item));
  }

  private static Field json(String name) {
    return marked(name, "ARROW:extension:name", "lance.json");
  }

  private static Field blob(String name) {
    return marked(name, "lance-encoding:blob", "true");
  }

  private static Field marked(String name, String key, String value) {
    FieldType type = new FieldType(true, ArrowType.LargeBinary.INSTANCE, null, Map.of(key, value));
    return new Field(name, type, List.of());
  }

  private static Field struct(Field child) {
    return new Field("c", FieldType.nullable(ArrowType.Struct.INSTANCE), List.of(child));
  }

  private static Field list(Field item) {
    return new Field("c", FieldType.nullable(ArrowType.List.INSTANCE), List.of(item));
  }

  /** Lance's own reader misses a NULL that comes after a batch without any. */
  @Test
  void aLateNullBlobStaysNull() {
    Path table = TestTables.newPath("t.lance");
    TestSpark.spark()
        .sql("SELECT IF(id = 9000, NULL, binary(string(id))) b FROM range(0, 9001, 1, 1)")
        .withMetadata("b", new MetadataBuilder().putString(StorageHints.BLOB, "true").build())
        .write()
        .format("lance-idx")
        .option("file_format_version", "2.1")
        .save(table.toString());
    assertThat(TestSpark.load(table).collectAsList().get(9000).isNullAt(0)).isTrue();
  }
}
