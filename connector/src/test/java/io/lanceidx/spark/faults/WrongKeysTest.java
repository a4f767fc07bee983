package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.WriteParams;

/** Indexes that list a row exactly once, but under a value that it no longer has. */
@Tag("slow")
class WrongKeysTest {
  private static final String BY_LANGUAGE = "SELECT meta.lang, COUNT(*) FROM t GROUP BY meta.lang";
  private static final String TAGGED = "SELECT COUNT(*) FROM t WHERE array_contains(tags, 'x')";
  private static final List<String> QUERIES =
      List.of(
          "SELECT SUM(score) FROM t",
          "SELECT kind, COUNT(*) FROM t GROUP BY kind",
          "SELECT id FROM t WHERE kind = 'new' OR score >= 1000",
          "SELECT id FROM t WHERE meta.lang = 'new'",
          "SELECT id FROM t WHERE array_contains(tags, 'new')",
          BY_LANGUAGE,
          TAGGED);

  private static Twin faulty(String name) {
    return Twin.of(TestTables.faultyLance(name), TestTables.faultyParquet(name));
  }

  private static void assertAnswers(Twin table) {
    QUERIES.forEach(sql -> table.assertQuery(sql).matchesPlainSpark());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "py023_in_place",
        "py038_data_file_replaced",
        "py038_stable_struct_updated",
        "py038_delta_merged",
        "py023_partly_compacted"
      })
  void misleadNoQueryWithOrWithoutTheirHistory(String name) {
    Twin table = faulty(name);
    assertAnswers(table);
    assertAnswers(table.at(new TableBuilder(TestTables.copy(table.lance())).cleanUp().path()));
  }

  @Test
  void norDoesALabelListThatAMergeLeftWithOldLabels() {
    Twin table = Twin.of(TestTables.ofLanceDb("db12_stale_labels"), "SELECT 1");
    String old = "SELECT COUNT(*) FROM t WHERE array_contains(tags, 'old')";
    LanceIndexes upkeep = new LanceIndexes(spark());

    table.assertQuery(old).returns(1980L);
    assertThat(
            Lake.rows(
                upkeep
                    .verifyIndexes(table.lance().toString())
                    .select("name", "status", "wrong_rows")))
        .contains("tags_idx stale 20");
    table.at(TestTables.copy(table.lance())).assertQuery(old).returns(1980L);
    upkeep.refreshIndexes(table.lance().toString());
    table.assertQuery(old).returns(1980L).usesIndex().readsNoColumns();
  }

  @Test
  void onlyTheFragmentThatChangedIsScanned() {
    faulty("py038_data_file_replaced")
        .with("cost_based", "false")
        .assertQuery("SELECT SUM(score) FROM t")
        .returns(356957L)
        .takesRoutes(0, 2, 1);
  }

  @Test
  void comparingValuesTrustsNoReceipt() {
    Twin table = nested(false);
    new LanceIndexes(spark()).createIndex(table.lance().toString(), "tags");
    assertThat(
            table
                .with("verify_indexes", "values")
                .assertQuery(TAGGED)
                .matchesPlainSpark()
                .usesIndex()
                .metric(Counter.ROWS_SCANNED))
        .isEqualTo(400);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSoundTableReadsNoColumnAfterACompactionAndACheck(boolean stableRowIds) {
    Twin table = nested(stableRowIds);
    TableBuilder builder = new TableBuilder(table.lance()).bitmap("meta.lang").btree("id");
    table.assertQuery(BY_LANGUAGE).matchesPlainSpark().usesIndex().readsNoColumns();

    builder.delete("id % 7 = 0").compact(200).delete("id % 11 = 0").compact(1000);
    new LanceIndexes(spark()).verifyIndexes(table.lance().toString());

    Twin left =
        new Twin(table.lance(), table.rows().where("id % 7 > 0 AND id % 11 > 0"), table.options());
    left.assertQuery(BY_LANGUAGE).matchesPlainSpark().usesIndex().readsNoColumns();
    left.assertQuery("SELECT SUM(id) FROM t").matchesPlainSpark().usesIndex().readsNoColumns();
  }

  @Test
  void aReceiptHoldsOnlyForTheDataFilesThatItNames() {
    String sql = "SELECT kind, COUNT(*) FROM t GROUP BY kind";
    TableBuilder builder =
        TableBuilder.create(
                TestTables.newPath("t.lance"),
                new WriteParams.Builder().withEnableStableRowIds(true),
                column("kind", TableBuilder.LONG))
            .append(200, 100, row -> new Object[] {row % 3})
            .bitmap("kind")
            .compact(200);
    new LanceIndexes(spark()).verifyIndexes(builder.path().toString());
    builder.cleanUp();
    Twin.of(builder.path(), "SELECT id % 3 kind FROM range(200)")
        .with("cost_based", "false")
        .assertQuery(sql)
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();

    builder.replaceDataFile(row -> new Object[] {row % 2});

    Twin.of(builder.path(), "SELECT id % 2 kind FROM range(200)")
        .with("cost_based", "false")
        .assertQuery(sql)
        .matchesPlainSpark()
        .takesRoutes(0, 0, 1);
  }

  @Test
  void aLabelListOfVersionOneHoldsStableRowIds() {
    Twin table = nested(true);
    new LanceIndexes(spark()).createIndex(table.lance().toString(), "tags").collectAsList();
    new TableBuilder(table.lance())
        .change(dataset -> assertThat(dataset.getIndexes().get(0).indexVersion()).isOne());

    table.assertQuery(TAGGED).matchesPlainSpark().usesIndex();
    table
        .assertQuery("SELECT id FROM t WHERE array_contains(tags, 'x')")
        .matchesPlainSpark()
        .usesIndex();
    table.assertQuery(TAGGED).readsNoColumns();
  }

  /** Four fragments, with a struct and a list. */
  private static Twin nested(boolean stableRowIds) {
    Path path =
        TableBuilder.create(
                TestTables.newPath("t.lance"),
                new WriteParams.Builder().withEnableStableRowIds(stableRowIds),
                column("id", TableBuilder.LONG),
                parent("meta", ArrowType.Struct.INSTANCE, "lang"),
                parent("tags", ArrowType.List.INSTANCE, "item"))
            .path();
    Twin table =
        Twin.of(
            path,
            "SELECT id, named_struct('lang', 'l' || (id % 3)) meta,"
                + " IF(id % 5 = 0, NULL, array(IF(id % 3 = 0, 'x', 'y'))) tags FROM range(0, 400, 1, 4)");
    table.rows().write().format("lance-idx").mode("append").save(path.toString());
    return table.with("cost_based", "false");
  }

  private static Field parent(String name, ArrowType type, String child) {
    return new Field(name, FieldType.nullable(type), List.of(column(child, TableBuilder.STRING)));
  }
}
