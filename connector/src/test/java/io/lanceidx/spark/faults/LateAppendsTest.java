package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.testing.TableBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.WriteParams;
import org.lance.operation.Append;

/** An append is late if the schema changes between its writing of files and its commit. */
class LateAppendsTest {
  private static final Field ID = column("id", TableBuilder.LONG);
  private static final Field X = column("x", TableBuilder.INT);

  private final TableBuilder table =
      TableBuilder.create(ID, X).append(20, 10, id -> new Object[] {id, id});

  @ParameterizedTest
  @EnumSource
  void oursMakesNoVersion(SchemaChange change) {
    String path = table.path().toString();
    UDF1<Long, Integer> changing =
        id -> {
          if (id == 25) {
            new TableBuilder(Path.of(path)).change(change::apply);
          }
          return id.intValue();
        };
    org.apache.spark.sql.Dataset<Row> rows =
        spark()
            .range(20, 30, 1, 2)
            .withColumn(
                "x", functions.udf(changing, DataTypes.IntegerType).apply(functions.col("id")));

    assertThatThrownBy(() -> rows.write().format("lance-idx").mode("append").save(path))
        .hasMessageContainingAll("schema was changed", "Nothing was written");

    table.change(
        latest ->
            assertThat(latest.readTransaction().orElseThrow().operation().name())
                .isNotIn("Append", "Delete"));
    assertThat(values(change.column())).hasSize(20).doesNotContainNull();
  }

  @ParameterizedTest
  @EnumSource
  void anotherToolsSpoilsOneColumnUntilItsRowsAreDeleted(SchemaChange change) {
    appendAround(change::apply, ID, X);
    assertSpoiled(change.column());

    table.rename("id", "key").rename("key", "id").delete("id = 0");
    assertSpoiled(change.column());

    table.delete("id >= 20");
    assertThat(values(change.column())).hasSize(19).doesNotContainNull();
  }

  @Test
  void isFoundAfterASoundAppend() {
    appendAround(
        latest -> {
          SchemaChange.DROP_COMPACT_ADD.apply(latest);
          table.append(5, 5, id -> new Object[] {id, id});
        },
        ID,
        X);
    assertSpoiled("y");
  }

  @Test
  void isFoundAsTheFirstFragment() {
    table.delete("true");
    appendAround(SchemaChange.CAST::apply, ID, X);
    assertSpoiled("x");
  }

  @Test
  void isFoundAfterAnotherColumnIsAdded() {
    appendAround(SchemaChange.CAST::apply, ID, X);
    table.change(latest -> SchemaChange.add(latest, "z", "id + 1"));
    assertSpoiled("x");
  }

  @Test
  void anAppendOfSomeColumnsIsSound() {
    appendAround(latest -> {}, ID);
    table.change(SchemaChange.CAST::apply);
    appendAround(latest -> {}, ID);
    assertThat(values("x")).hasSize(40).filteredOn(value -> value != null).hasSize(20);
  }

  @Test
  void aNullColumnThatIsFilledInPartIsSound() {
    appendAround(latest -> latest.addColumns(List.of(column("y", TableBuilder.INT))), ID, X);
    table.update("id", "y", List.<Object[]>of(new Object[] {3, 33}));
    assertThat(values("y")).hasSize(30).containsOnly(33, null);
  }

  @Test
  void anAppendAcrossARenameIsSound() {
    table.change(latest -> SchemaChange.add(latest, "z", "id + 1"));
    appendAround(latest -> table.rename("x", "y"), ID, X);
    assertThat(values("y")).hasSize(30).doesNotContainNull();
  }

  @Test
  void aColumnThatWasDroppedAndAddedUnderAnAppendThatLacksItIsSound() {
    appendAround(SchemaChange.DROP_COMPACT_ADD::apply, ID);
    assertThat(values("y")).hasSize(30).filteredOn(value -> value != null).hasSize(20);
  }

  private void assertSpoiled(String column) {
    assertThatThrownBy(() -> load(table.path()).collectAsList())
        .hasMessageContainingAll("Column " + column, "appended while the schema changed");
    assertThat(values("id")).contains(29L);
  }

  private List<Object> values(String column) {
    return load(table.path()).select(column).collectAsList().stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** Has lance-core write ids 20 to 29, and commit them after something else has happened. */
  private void appendAround(Consumer<Dataset> meanwhile, Field... columns) {
    table.commit(
        planned -> {
          Append append = Append.builder().fragments(write(columns)).build();
          table.change(meanwhile);
          return append;
        });
  }

  private List<FragmentMetadata> write(Field... columns) {
    try (VectorSchemaRoot batch =
        VectorSchemaRoot.create(new Schema(List.of(columns)), LanceRuntime.allocator())) {
      for (int row = 0; row < 10; row++) {
        for (Field column : columns) {
          TableBuilder.set(batch.getVector(column.getName()), row, 20 + row);
        }
      }
      batch.setRowCount(10);
      return Fragment.write()
          .datasetUri(table.path().toString())
          .allocator(LanceRuntime.allocator())
          .data(batch)
          // This numbers the fields from 0, as the table first did, and lets some be left out.
          .mode(WriteParams.WriteMode.OVERWRITE)
          .execute();
    }
  }
}
