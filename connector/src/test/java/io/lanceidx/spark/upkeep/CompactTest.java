package io.lanceidx.spark.upkeep;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.change.CompactionGuard;
import io.lanceidx.core.change.ReplaceFragments;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.FragmentMerge;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.testing.ArrowRows;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.StorageHints;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compaction keeps every row, and leaves sound indexes. */
class CompactTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "py023_deleted_appended",
        "py038_stable_updated_optimized",
        "db12_stable_updated",
        "java7_deferred_remap_appended",
        "py038_updated_in_place_optimized"
      })
  @Tag("slow")
  void keepsTheRowsOfAnyHistory(String name) {
    Lake lake = Lake.with(TestTables.lance(name));
    boolean stable = lake.latest("t").table().stableRowIds();
    List<String> ids = lake.rows("SELECT id, _rowid FROM t");
    int fragments = lake.latest("t").fragments().size();

    lake.upkeep().compact("t");

    assertThat(lake.latest("t").fragments().size()).isLessThan(fragments);
    assertThat(lake.rows("SELECT id, _rowid FROM t").equals(ids)).isEqualTo(stable);
    assertThat(Lake.rows(lake.upkeep().verifyIndexes("t").select("status"))).containsOnly("ok");
    lake.upkeep().expireVersions("t", Instant.now());
    Twin twin = Twin.of(name).at(lake.path("t"));
    twin.assertQuery("SELECT * FROM t").matchesPlainSpark();
    twin.assertQuery("SELECT COUNT(*), COUNT(DISTINCT status) FROM t WHERE country = 'US'")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @Test
  void refusesToStrandAZoneMapBesideStableRowIds() {
    Lake lake = Lake.with(TestTables.lance("db12_stable_updated"));
    new TableBuilder(lake.path("t")).zoneMap("id");
    assertThatThrownBy(() -> lake.upkeep().compact("t"))
        .hasMessageContaining("pointing at the rows' old places");
  }

  @Test
  void refusesToStrandAnIndexOfATypeThatWasNotTested() {
    Lake lake = Lake.with(TestTables.ofLanceDb("db12_stable_fm"));
    assertThatThrownBy(() -> lake.upkeep().compact("t"))
        .hasMessageContaining("index 'text_idx' pointing at the rows' old places");
  }

  private static Lake twoFragments(String format, Field column, List<?> first, List<?> second) {
    Function<List<?>, Path> file =
        values ->
            ArrowRows.file(
                new Schema(List.of(column)),
                values.stream().map(value -> Collections.singletonMap("v", value)).toList());
    return Lake.with(
        TableBuilder.create(TestTables.newPath("t.lance"), format, true, file.apply(first))
            .append(file.apply(second))
            .path());
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void keepsTheBlobsAfterAnEmptyOne(String format) {
    Field blobs =
        format.equals("2.2")
            ? new Field(
                "v",
                new FieldType(
                    true,
                    ArrowType.Struct.INSTANCE,
                    null,
                    Map.of(StorageHints.EXTENSION, "lance.blob.v2")),
                List.of(
                    Field.nullable("data", ArrowType.LargeBinary.INSTANCE),
                    Field.nullable("uri", TableBuilder.STRING)))
            : new Field(
                "v",
                new FieldType(
                    true, ArrowType.LargeBinary.INSTANCE, null, Map.of(StorageHints.BLOB, "true")),
                List.of());
    String hole = format.equals("2.2") ? "ten" : null;
    Lake lake =
        twoFragments(
            format,
            blobs,
            List.of("one", "", "two"),
            Arrays.asList("six", hole, "x".repeat(5 << 20)));

    assertThat(Lake.rows(lake.upkeep().compact("t"))).containsExactly("2 1 6 null");
    lake.upkeep().expireVersions("t", Instant.now());
    assertThat(lake.rows("SELECT _rowid, left(string(v), 3), length(v) FROM t"))
        .containsExactly(
            "0 one 3",
            "1  0",
            "2 two 3",
            "3 six 3",
            hole == null ? "4 null null" : "4 ten 3",
            "5 xxx 5242880");
  }

  /** The codes are bytes, as pandas makes them for 100 categories. */
  @ParameterizedTest
  @CsvSource({"2.0, 100, 0", "2.0, 0, 2", "2.1, 100, 0", "2.1, 0, 2", "2.1, -1, 2"})
  void mergesDictionariesOnlyIfTheirCodesCanNumberAllValues(String format, int shift, int merged) {
    Field categories =
        new Field(
            "v",
            new FieldType(
                true,
                TableBuilder.STRING,
                new DictionaryEncoding(0, false, new ArrowType.Int(8, true))),
            List.of());
    IntFunction<List<String>> from =
        first -> IntStream.range(first, first + 100).mapToObj(value -> "c" + value).toList();
    Lake lake = twoFragments(format, categories, from.apply(0), from.apply(Math.max(0, shift)));
    if (shift < 0) {
      lake.run("ALTER TABLE t ADD COLUMN n INT", "ALTER TABLE t RENAME COLUMN v TO w");
    }
    List<String> before = lake.rows("SELECT _rowid, * FROM t");

    Row report = lake.upkeep().compact("t").first();
    assertThat(report.getInt(0)).isEqualTo(merged);
    assertThat(report.isNullAt(3)).isEqualTo(merged > 0);
    assertThat(lake.rows("SELECT _rowid, * FROM t")).hasSize(200).isEqualTo(before);
  }

  @Test
  void ignoresATableSettingThatWouldSwapColumns() {
    Field a = TableBuilder.column("a", TableBuilder.LONG);
    Field b = TableBuilder.column("b", TableBuilder.LONG);
    Field none =
        TableBuilder.column("none", ArrowType.Null.INSTANCE); // So Lance does the rewriting.
    Lake lake =
        Lake.with(
            TableBuilder.create(
                    TestTables.newPath("t.lance"),
                    "2.1",
                    false,
                    ArrowRows.file(new Schema(List.of(a, b)), List.of(Map.of("a", 1L, "b", 2L))))
                .append(
                    ArrowRows.file(new Schema(List.of(b, a)), List.of(Map.of("a", 3L, "b", 4L))))
                .set(Map.of("lance.compaction.compaction_mode", "try_binary_copy"))
                .path());
    Lake byLance =
        Lake.with(
            new TableBuilder(TestTables.copy(lake.path("t")))
                .change(table -> table.addColumns(List.of(none)))
                .path());

    for (Lake each : List.of(lake, byLance)) {
      assertThat(each.upkeep().compact("t").first().getInt(0)).isEqualTo(2);
      assertThat(each.rows("SELECT a, b FROM t")).containsExactly("1 2", "3 4");
    }
  }

  /**
   * This goes around the check that would refuse the table: format 2.0 turns a NULL struct into one
   * of NULLs.
   */
  @Test
  void commitsNoRewriteThatReadsDifferently() {
    Lake lake =
        Lake.create()
            .run(
                "CREATE TABLE t OPTIONS (file_format_version '2.0') AS SELECT * FROM range(0, 4, 1, 2)");
    new TableBuilder(lake.path("t"))
        .change(
            table ->
                table.addColumns(
                    List.of(
                        new Field(
                            "s",
                            FieldType.nullable(ArrowType.Struct.INSTANCE),
                            List.of(TableBuilder.column("a", TableBuilder.INT))))));
    Snapshot base = lake.latest("t");

    Rewrites.Result result =
        rewrite(base, FragmentMerge.plan(base, 100, FragmentMerge::hasManyDeleted).get(0));
    assertThat(result.merged()).isEmpty();
    assertThat(result.leftAlone())
        .singleElement()
        .asString()
        .contains("[s] did not read as before");
    assertThat(lake.path("t").resolve("data").toFile().list()).hasSize(2);
  }

  @Test
  void keepsEveryType() {
    Lake lake =
        Lake.with(TestTables.lance("py038_types")).run("DELETE FROM t WHERE _rowaddr % 4 = 1");

    if (spark().version().startsWith("3.")) {
      assertThatThrownBy(() -> lake.upkeep().compact("t")).hasMessageContaining("float16");
      return;
    }
    List<String> before = Rows.sorted(lake.spark().table("t").collectAsList());
    assertThat(lake.upkeep().compact("t").first().getLong(2)).isEqualTo(before.size());
    assertThat(Rows.sorted(lake.spark().table("t").collectAsList())).isEqualTo(before);
    assertThat(Lake.rows(lake.upkeep().verifyIndexes("t").select("status")))
        .doesNotContain("stale", "damaged");
  }

  @Test
  void keepsBlobsAndJson() throws Exception {
    Lake lake = Lake.create();
    lake.spark()
        .sql(
            "SELECT binary(repeat('x', int(id) + 1)) AS b, concat('{\"k\":', id, '}') AS j FROM range(0, 4, 1, 2)")
        .withMetadata("b", new MetadataBuilder().putString(StorageHints.BLOB, "true").build())
        .withMetadata(
            "j", new MetadataBuilder().putString(StorageHints.EXTENSION, StorageHints.JSON).build())
        .writeTo("t")
        .create();
    assertThat(Lake.rows(lake.upkeep().compact("t"))).containsExactly("2 1 4 null");
    assertThat(lake.latest("t").table().schema().fields().get(0).type())
        .isEqualTo(ColumnType.Scalar.BLOB);
    assertThat(lake.rows("SELECT string(b), j FROM t"))
        .containsExactly("x {\"k\":0}", "xx {\"k\":1}", "xxx {\"k\":2}", "xxxx {\"k\":3}");
  }

  /**
   * Each fragment is harmless. Together they have a run of NULL lists that Lance's own rewrite
   * spoils.
   */
  @Test
  void keepsAListColumnWithALongRunOfNulls() {
    String rows =
        "SELECT id, IF(id IN (0, 1, 199999), array(id, 1), NULL) AS l, named_struct('a', id) AS s FROM range(0, 200000, 1, 20)";
    Lake lake = Lake.create().run("CREATE TABLE t AS " + rows);
    assertThat(lake.upkeep().compact("t").first().getInt(0)).isEqualTo(20);
    Twin.of(lake.path("t"), rows)
        .assertQuery("SELECT SUM(hash(id, l, s)), COUNT(l) FROM t")
        .matchesPlainSpark();
  }

  @Test
  void leavesOutAMergeWhoseRowsAnotherWriterHasDeleted() {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT * FROM range(0, 8, 1, 8)");
    Snapshot base = lake.latest("t");
    List<Rewrites.Merged> written =
        FragmentMerge.plan(base, 4, FragmentMerge::hasManyDeleted).stream()
            .flatMap(merge -> rewrite(base, merge).merged().stream())
            .toList();
    lake.run("DELETE FROM t WHERE id = 1");
    assertThat(ReplaceFragments.commit(Engine.ofJvm(), base.table(), written))
        .containsExactly(written.get(1));
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("0", "2", "3", "4", "5", "6", "7");
  }

  private static Rewrites.Result rewrite(Snapshot base, FragmentMerge merge) {
    return Engine.ofJvm()
        .storage()
        .rewrites()
        .merge(CompactionGuard.checked(Engine.ofJvm(), base.table()), merge, () -> {});
  }
}
