package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.DataReader;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.Metadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Lance has two ways to read rows: a scan, and a take of some rows by their ids. They must agree.
 */
class TakeAndScanTest {
  private static final Path RARE = Path.of("src/test/resources/rare-types");
  private static final String INNER_JSON =
      """
      SELECT * FROM VALUES
        (0, named_struct('doc', '{"a":1}'), array('{"a":1}', NULL)),
        (1, named_struct('doc', NULL), array()),
        (2, named_struct('doc', '[true]'), array('[true]'))
        AS v(id, in_struct, in_list)
      """;

  static Stream<Path> tables() {
    return Stream.of(
            TestTables.names().stream()
                .filter(name -> name.endsWith("types"))
                .map(TestTables::lance),
            Stream.of("plain", "dictionaries", "inner_json", "db12_inner_json", "blobs")
                .map(name -> RARE.resolve(name + ".lance")),
            Stream.of(TestTables.faultyLance("py038_json")))
        .flatMap(paths -> paths);
  }

  /** A query takes only a small share of a large fragment, so this asks the reader itself. */
  @ParameterizedTest
  @MethodSource("tables")
  void everyColumnThatMayBeTakenGivesTheScansValues(Path path) {
    Snapshot snapshot = Engine.ofJvm().snapshots().latest(TableLocation.of(path));
    try (DataReader reader = Engine.ofJvm().storage().reads().data(snapshot.table())) {
      List<Long> rowIds =
          values(reader.scan(snapshot.fragments(), List.of(Column.ROW_ID), 1024)).stream()
              .map(id -> ((Value.Int64) id).value())
              .toList();
      List<Column> takeable =
          snapshot.table().schema().fields().stream()
              .filter(
                  field ->
                      field.type().flatten().noneMatch(ColumnType.Unreadable.class::isInstance))
              .map(field -> new Column(List.of(field.name()), field.type()))
              .filter(column -> reader.canTake(List.of(column)))
              .toList();

      assertThat(takeable)
          .isNotEmpty()
          .allSatisfy(
              column ->
                  assertThat(values(reader.take(rowIds, List.of(column))))
                      .isEqualTo(values(reader.scan(snapshot.fragments(), List.of(column), 1024))));
    }
  }

  @Test
  void oneRowOfJsonIsText() {
    Twin table =
        Twin.of(TestTables.faultyLance("py038_json"), TestTables.faultyParquet("py038_json"));

    table.assertQuery("SELECT v FROM t WHERE id = 6").returns("{\"k\":\"p\"}");
    table.assertQuery("SELECT * FROM t").matchesPlainSpark();
  }

  @Test
  void jsonThatPylanceStoresInsideStructsAndListsIsText() {
    Twin table = Twin.of(RARE.resolve("inner_json.lance"), INNER_JSON);

    table.assertQuery("SELECT * FROM t").matchesPlainSpark();
    table.assertQuery("SELECT in_struct.doc, in_list FROM t WHERE id = 2").matchesPlainSpark();
  }

  /**
   * LanceDB 0.39 stored each of ten documents in binary three times: as the column {@code doc},
   * which lance-core turns into text, and inside a struct and a list, where it does not.
   */
  @Test
  void binaryJsonInsideStructsAndListsIsTheSameText() {
    List<Row> rows =
        TestSpark.load(RARE.resolve("db12_inner_json.lance"))
            .selectExpr("doc", "in_struct.doc", "in_list[0]")
            .collectAsList();

    assertThat(rows.get(0).getString(0)).isEqualTo("{\"a\":1}");
    assertThat(rows)
        .hasSize(10)
        .allSatisfy(
            row ->
                assertThat(new Object[] {row.get(1), row.get(2)})
                    .containsExactly(row.get(0), row.get(0)));
  }

  private static List<Value> values(BatchStream batches) {
    List<Value> values = new ArrayList<>();
    try (batches) {
      batches.forEach(
          batch ->
              IntStream.range(0, batch.size())
                  .mapToObj(batch.columns().get(0)::get)
                  .forEach(values::add));
    }
    return values;
  }

  @Test
  void takesTheOtherColumnsOfAFewRowsBesideIdsAndBlobs() {
    Dataset<Row> rows =
        TestSpark.spark()
            .sql(
                "SELECT id, binary(string(id)) AS b, array_repeat(id, 9) AS v FROM range(0, 100000, 1, 1)");
    Path table = TestTables.newPath("t.lance");
    rows.withMetadata("b", Metadata.fromJson("{\"lance-encoding:blob\": \"true\"}"))
        .write()
        .format("lance-idx")
        .save(table.toString());
    Twin twin =
        new Twin(table, rows.selectExpr("*", "id AS _rowaddr"), Map.of()).with("batch_size", "7");

    assertThat(
            twin.assertQuery(
                        "a few rows",
                        all ->
                            all.where("id IN (5, 1004, 70934, 99905) OR id BETWEEN 32760 AND 32780")
                                .select("v", "_rowaddr", "b", "id"))
                    .matchesPlainSpark()
                    .metric(ReadMetrics.Counter.ROWS_SCANNED)
                % 100_000)
        .as("the rows that were taken")
        .isEqualTo(25);
  }
}
