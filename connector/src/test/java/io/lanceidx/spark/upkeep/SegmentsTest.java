package io.lanceidx.spark.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.ReadOptions;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/** Indexes are built and refreshed in segments. */
@Tag("slow")
class SegmentsTest {
  private static final String ROWS =
      "SELECT id, id %% 7 AS c, concat('s', id %% 3) AS s FROM range(%d, %d, 1, %d)";

  private final Lake lake = Lake.create();

  @Test
  void buildsSeveralIndexesInManyTasksAndOneVersion() {
    lake.run(
        "CREATE TABLE t AS " + ROWS.formatted(0, 30_000, 6),
        "SET spark.lance_idx.max_rows_per_segment = 10000");

    lake.upkeep().createIndex("t", "id, `c`");

    assertThat(lake.version("t")).isEqualTo(2);
    lake.run("CREATE INDEX s_idx ON t USING btree (s) OPTIONS (max_rows_per_segment = 15000)");
    assertThat(
            Lake.rows(
                lake.upkeep()
                    .describeIndexes("t")
                    .selectExpr("name", "type", "keys", "segments", "left(hint, 26)")))
        .containsExactly(
            "c_idx bitmap 7 3 null",
            "id_idx btree 30000 3 null",
            "s_idx btree 3 2 with so few keys, a bitmap");
    assertAnswersFromIndexes(30_000);
  }

  @Test
  void aRefreshIndexesOnlyWhatIsNewAndKeepsFewSegments() {
    lake.run("CREATE TABLE t AS " + ROWS.formatted(0, 10_000, 1));
    new TableBuilder(lake.path("t")).bitmap("c", "s").btree("id");
    List<IndexSegment> first = lake.latest("t").segments();
    for (int day = 0; day < 7; day++) {
      lake.run("INSERT INTO t " + ROWS.formatted(10_000 + 100 * day, 10_100 + 100 * day, 1));
      long version = lake.version("t");

      assertThat(Lake.rows(lake.upkeep().refreshIndexes("t").select("action")))
          .containsOnly("extended");

      assertThat(lake.version("t")).isEqualTo(version + 1);
      assertThat(lake.latest("t").segments())
          .containsAll(first)
          .hasSize(3 * (1 + Integer.bitCount(day + 1)));
      if (day == 0) {
        // The first refresh has compared the other tool's segments with their columns. No later one
        // may read those.
        lake.path("t")
            .resolve("data/" + lake.latest("t").fragments().get(0).dataFiles().get(0))
            .toFile()
            .delete();
      }
    }
    assertAnswersFromIndexes(10_700);
  }

  @Test
  void thePlannerCountsTheKeysThatSegmentsShareOnce() {
    String rows = "SELECT id % 500 AS a, id % 101 AS b FROM range(0, 20000, 1, 10)";
    lake.run("CREATE TABLE t AS " + rows, "SET spark.lance_idx.max_rows_per_segment = 2000")
        .upkeep()
        .createIndex("t", "a, b");
    assertThat(lake.latest("t").segments()).hasSize(20);
    assertThat(
            new Planner(
                    Engine.ofJvm(),
                    lake.latest("t"),
                    ReadOptions.of(Options.of(Map.of())).planOptions())
                .distinctValues(lake.latest("t").table().column(List.of("a")).orElseThrow()))
        .hasValue(500);
  }

  @Test
  void aRefreshLeavesNoOldValueForLanceToFind() {
    lake.run(
        "CREATE TABLE t AS SELECT int(id) AS id, int(id % 7) AS c, 0 AS n FROM range(0, 300, 1, 30)",
        "CREATE INDEX i ON t (c)");
    // With an index on the key, Lance updates in place.
    new TableBuilder(lake.path("t"))
        .btree("id")
        .update("id", "c", List.<Object[]>of(new Object[] {5, 99}));
    lake.run("DROP INDEX id_idx ON t");

    lake.upkeep().refreshIndexes("t");

    new TableBuilder(lake.path("t"))
        .change(lance -> assertThat(lance.countRows("c = 5")).isEqualTo(42));
    assertThat(Lake.rows(lake.upkeep().verifyIndexes("t").select("status", "rows_checked")))
        .containsExactly("ok 300");
  }

  @Test
  void anIndexOfAnEmptyTableFillsWithItsFirstRefresh() {
    lake.run(
        "CREATE TABLE t (id BIGINT, c BIGINT, s STRING)", "CREATE INDEX i ON t USING btree (id)");
    lake.upkeep().createIndex("t", "c, s");
    lake.run("INSERT INTO t " + ROWS.formatted(0, 200, 2));
    lake.upkeep().refreshIndexes("t");
    assertThat(lake.latest("t").segments()).hasSize(3);
    assertAnswersFromIndexes(200);
  }

  @Test
  void refreshesAtTheSameTimeCoverEachRowOnce() {
    lake.run(
        "CREATE TABLE t AS " + ROWS.formatted(0, 1000, 1),
        "CREATE INDEX i ON t (c)",
        "INSERT INTO t " + ROWS.formatted(1000, 1010, 1));
    Stream.generate(
            () ->
                CompletableFuture.runAsync(
                    () -> lake.upkeep().refreshIndexes("t"), work -> new Thread(work).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(lake.latest("t").segments()).hasSize(2);
  }

  @Test
  void aLabelListKeepsTheVersionThatItsWriterKnows() {
    Lake theirs =
        Lake.with(TestTables.faultyLance("py038_delta_merged"))
            .run("INSERT INTO t SELECT * FROM t");
    assertThat(Lake.rows(theirs.upkeep().refreshIndexes("t").select("type", "action")))
        .contains("label_list rebuilt");
    assertThat(theirs.latest("t").segments()).extracting(IndexSegment::version).containsOnly(0);
  }

  @Test
  void anIndexThatLanceCannotExtendIsSkippedWithItsReason() {
    Lake theirs = Lake.with(TestTables.ofLanceDb("db12_upper_case_vector"));
    assertThat(
            Lake.rows(
                theirs
                    .upkeep()
                    .refreshIndexes("t")
                    .selectExpr("name", "action", "left(reason, 28)")))
        .containsExactly(
            "VEC_idx skipped Can't extend index 'VEC_idx'",
            "id_idx extended 10 rows were not covered");
  }

  @Test
  void anIndexOnAJsonPathDoesNotFailTheRefreshOfTheOthers() {
    Lake theirs = Lake.with(TestTables.faultyLance("py038_json"));
    IndexParams path =
        IndexParams.builder()
            .setScalarIndexParams(
                ScalarIndexParams.create(
                    "json", "{\"target_index_type\": \"btree\", \"path\": \"k\"}"))
            .build();
    new TableBuilder(theirs.path("t"))
        .btree("id")
        .change(
            table ->
                table.createIndex(
                    IndexOptions.builder(List.of("v"), IndexType.SCALAR, path).build()));
    theirs.run("INSERT INTO t SELECT * FROM t");
    assertThat(Lake.rows(theirs.upkeep().refreshIndexes("t").select("name", "action")))
        .containsExactly("id_idx rebuilt", "v_idx skipped");
  }

  /** pylance 0.38 would upsert a second row for each key outside an index's first segment. */
  @Test
  void aTableThatAnOlderLanceWritesToKeepsEachIndexInOneSegment() {
    Lake theirs = Lake.with(TestTables.lance("py038_deleted_appended"));
    for (int round = 0; round < 2; round++) {
      theirs.upkeep().refreshIndexes("t");
      assertThat(
              theirs
                  .upkeep()
                  .describeIndexes("t")
                  .select("segments", "coverage")
                  .distinct()
                  .collectAsList())
          .containsExactly(RowFactory.create(1, 1.0));
      theirs
          .run("INSERT INTO t SELECT * FROM t LIMIT 5")
          .upkeep()
          .expireVersions("t", Instant.now());
    }
  }

  private void assertAnswersFromIndexes(int rows) {
    Twin.of(lake.path("t"), ROWS.formatted(0, rows, 1))
        .assertQuery(
            "SELECT s, COUNT(*), COUNT(DISTINCT c), MAX(id) FROM t WHERE id > 50 GROUP BY s")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }
}
