package io.lanceidx.spark.upkeep;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.schema.ColumnAlteration;

/** Index upkeep, on the histories of the test tables. */
class LanceIndexesTest {
  private final LanceIndexes indexes = new LanceIndexes(spark());

  @Test
  @Tag("slow")
  void verifyFindsExactlyTheStaleTables() {
    List<String> unsound = new ArrayList<>();
    for (String name : TestTables.names()) {
      List<String> statuses =
          values(indexes.verifyIndexes(TestTables.lance(name).toString()), "status");
      assertThat(statuses).as(name).doesNotContain("damaged");
      if (statuses.contains("stale")) {
        unsound.add(name);
      }
    }
    assertThat(unsound).isEqualTo(TestTables.STALE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"IF(id = 7, 'b', 'a')", "IF(id = 7, array('a', 'b'), array('a', 'a', NULL))"})
  void verifyFindsRowsUnderTheWrongKey(String value) throws IOException {
    Path table = indexed(value);
    Path other = indexed(value.replace("7", "8"));
    assertThat(values(indexes.verifyIndexes(table.toString()), "status", "rows_checked"))
        .containsExactly("ok 20");
    Files.write(bitmapFile(table), Files.readAllBytes(bitmapFile(other)));
    assertThat(values(indexes.verifyIndexes(table.toString()), "status", "wrong_rows"))
        .containsExactly("stale 2");
  }

  @Test
  void createChoosesATypeAndSaysWhich() {
    Path table = TestTables.newPath("t.lance");
    String path = table.toString();
    spark()
        .range(5000)
        .selectExpr(
            "id", "id % 7 AS `Week day`", "named_struct('n', id % 3) AS s", "array(id % 2) AS tags")
        .write()
        .format("lance-idx")
        .save(path);
    List<String> made = new ArrayList<>();
    for (String column : List.of("id", "week DAY", "s.n", "tags")) {
      made.addAll(values(indexes.createIndex(path, column), "name", "type", "action"));
    }
    assertThat(made)
        .containsExactly(
            "id_idx btree created",
            "Week day_idx bitmap created",
            "s.n_idx bitmap created",
            "tags_idx label_list created");
    assertThat(values(indexes.createIndex(path, "s.n", "BTREE"), "action"))
        .containsExactly("rebuilt");
    assertThat(values(indexes.verifyIndexes(path), "type", "status"))
        .containsExactly("bitmap ok", "btree ok", "btree ok", "label_list ok");
    assertThat(spark().read().format("lance-idx").load(path).where("`Week day` = 1").count())
        .isEqualTo(715);

    assertThatThrownBy(() -> indexes.createIndex(path, "nope"))
        .hasMessageContaining("no column 'nope'");
    assertThatThrownBy(() -> indexes.createIndex(path, "s"))
        .hasMessageContaining("can't be indexed");
    assertThatThrownBy(() -> indexes.createIndex(path, "id", "hash"))
        .hasMessageContaining("[bitmap, btree], not 'hash'");
  }

  @Test
  void createRefusesAColumnWhoseIndexCouldNotBeRead() {
    String path = TestTables.copy(TestTables.lance("py038_types")).toString();
    assertThatThrownBy(() -> indexes.createIndex(path, "dict"))
        .hasMessageContaining("can't be indexed: it is dictionary-encoded");
  }

  @Test
  void createReplacesTheColumnsIndexesWhateverTheirNames() {
    Path table = TestTables.copy(TestTables.lance("py038_stable_updated_optimized"));
    String path = table.toString();
    new TableBuilder(table)
        .change(
            dataset ->
                dataset.alterColumns(
                    List.of(new ColumnAlteration.Builder("country").rename("land").build())))
        .bitmap("land");
    assertThat(values(indexes.describeIndexes(path).where("column = 'land'"), "name", "usable"))
        .containsExactly("country_idx false", "land_idx true");
    indexes.createIndex(path, "land");
    assertThat(values(indexes.verifyIndexes(path).where("column = 'land'"), "name", "status"))
        .containsExactly("country_idx ok");
  }

  @Test
  void aDamagedIndexIsReportedAndRebuilt() throws IOException {
    Path table = indexed("id % 3");
    String path = table.toString();
    Files.write(bitmapFile(table), new byte[10]);
    assertThat(values(indexes.describeIndexes(path), "usable")).containsExactly("false");
    assertThat(values(indexes.verifyIndexes(path), "status")).containsExactly("damaged");
    assertThat(values(indexes.refreshIndexes(path), "action")).containsExactly("rebuilt");
    assertThat(values(indexes.verifyIndexes(path), "status")).containsExactly("ok");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "py038_in_place_optimized_compacted",
        "py038_stable_updated_optimized",
        "py038_updated_in_place_optimized",
        "java7_deferred_remap_appended",
        "java7_two_segments",
        "py023_deleted_appended",
        "db12_stable_updated"
      })
  @Tag("slow")
  void refreshLeavesEveryIndexSoundAndWhole(String name) {
    Path table = TestTables.copy(TestTables.lance(name));
    String path = table.toString();
    List<String> before = values(indexes.describeIndexes(path), "name", "type");
    indexes.refreshIndexes(path);
    assertThat(values(indexes.describeIndexes(path), "name", "type")).isEqualTo(before);
    assertThat(values(indexes.refreshIndexes(path), "action")).containsOnly("unchanged");
    Twin.of(name)
        .at(table)
        .assertQuery("SELECT COUNT(*), COUNT(DISTINCT status) FROM t WHERE country = 'US'")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @Test
  @Tag("slow")
  void describesCoverageAndTypesThatAreNotRead() {
    Path table = TestTables.copy(TestTables.lance("py038_zonemap"));
    String path = table.toString();
    load(table).write().format("lance-idx").mode("append").save(path);
    Dataset<Row> described =
        indexes.describeIndexes(path).where("column IN ('id', 'paid') AND size_bytes > 0");
    assertThat(values(described, "type", "coverage", "usable", "reason"))
        .containsExactly("zonemap 0.5 true null", "bitmap 0.5 true null");
    assertThat(values(indexes.verifyIndexes(path), "type", "status"))
        .containsOnly("zonemap ok", "bitmap ok");
    assertThat(values(indexes.refreshIndexes(path), "type", "action"))
        .containsOnly("zonemap extended", "bitmap rebuilt");
    assertThat(values(indexes.describeIndexes(path), "coverage")).containsOnly("1.0");
  }

  @Test
  void dropsByName() {
    String path = indexed("id % 3").toString();
    assertThat(values(indexes.describeIndexes(path), "keys")).containsExactly("3");
    assertThatThrownBy(() -> indexes.dropIndex(path, "c"))
        .hasMessageContaining("no index 'c'. Its indexes are [c_idx]");
    indexes.dropIndex(path, "c_idx");
    assertThat(indexes.describeIndexes(path).isEmpty()).isTrue();
    assertThat(values(indexes.history(path), "version", "rows"))
        .containsExactly("1 20", "2 20", "3 20");
  }

  /** Twenty rows of one column, {@code c}. */
  private Path indexed(String value) {
    Path table = TestTables.newPath("t.lance");
    spark()
        .range(0, 20, 1, 1)
        .selectExpr(value + " AS c")
        .write()
        .format("lance-idx")
        .save(table.toString());
    indexes.createIndex(table.toString(), "c");
    return table;
  }

  private static Path bitmapFile(Path table) throws IOException {
    try (Stream<Path> files = Files.walk(table)) {
      return files
          .filter(file -> file.endsWith("bitmap_page_lookup.lance"))
          .findFirst()
          .orElseThrow();
    }
  }

  private static List<String> values(Dataset<Row> report, String first, String... more) {
    return report.select(first, more).collectAsList().stream()
        .map(row -> row.mkString(" "))
        .toList();
  }
}
