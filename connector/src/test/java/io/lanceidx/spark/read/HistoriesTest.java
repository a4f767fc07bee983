package io.lanceidx.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every history in the test tables gives Spark's answers, by the route that it should. */
class HistoriesTest {
  private static final String COUNTS =
      "SELECT COUNT(*), COUNT(status), COUNT(DISTINCT user_id), MIN(day), MAX(amount), SUM(amount) FROM t"
          + " WHERE country <> 'US' AND amount > 10";
  private static final String GROUPS = "SELECT country, device, COUNT(*) FROM t GROUP BY 1, 2";
  private static final String ROWS = "SELECT * FROM t WHERE country = 'US' OR amount < 20";

  static Stream<String> histories() {
    return TestTables.names().stream().filter(name -> !name.endsWith("_types"));
  }

  @ParameterizedTest
  @MethodSource("histories")
  void givesSparksAnswers(String name) {
    Twin table = Twin.of(name);
    table.assertQuery("SELECT * FROM t").matchesPlainSpark();
    table.assertQuery("SELECT COUNT(*) FROM t").matchesPlainSpark();
    if (!name.endsWith("columns_swapped")) {
      table.assertQuery(COUNTS).matchesPlainSpark();
    }
    table.assertQuery(ROWS).matchesPlainSpark();
    table.with("aggregate_pushdown", "partial").assertQuery(GROUPS).matchesPlainSpark();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "db12_clean",
        "java7_clean",
        "py023_clean",
        "py023_legacy_format",
        "py038_format_2_1",
        "py038_deleted_dense",
        "py038_restored",
        "java7_deleted_before_index"
      })
  void takesTheIndexRoute(String name) {
    Twin.of(name).assertQuery(COUNTS).matchesPlainSpark().usesIndex().readsNoColumns();
  }

  /** Lance has merged or remapped these indexes, which is how it spoils some. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "py038_compacted",
        "py038_upserted_optimized",
        "java7_appended_optimized",
        "py038_stable_compacted",
        "java7_deferred_remap"
      })
  void readsNoColumnOnceADerivedIndexIsVerified(String name) {
    Twin table = Twin.of(name).at(TestTables.copy(TestTables.lance(name)));
    table
        .assertQuery(COUNTS)
        .matchesPlainSpark()
        .usesIndex()
        .explains("compared with the column", "CALL verify_indexes");

    new LanceIndexes(TestSpark.spark()).verifyIndexes(table.lance().toString());
    assertThat(table.assertQuery(COUNTS).matchesPlainSpark().usesIndex().readsNoColumns().plan())
        .doesNotContain("verify_indexes");
  }

  @Test
  void followsARenamedColumnToItsIndex() {
    Twin.of("py038_columns_swapped")
        .assertQuery("SELECT country, COUNT(DISTINCT device) FROM t GROUP BY 1")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @ParameterizedTest
  @CsvSource({
    "java7_two_segments, 2, 1",
    "java7_deferred_remap_appended, 2, 1",
    "db12_stable_updated, 3, 1",
    "py038_stable_deleted, 2, 1",
    "py038_updated_in_place, 2, 1"
  })
  void scansOnlyWhatNoSegmentCovers(String name, int indexed, int scanned) {
    Twin.of(name)
        .assertQuery("SELECT COUNT(*) FROM t WHERE country = 'US'")
        .matchesPlainSpark()
        .takesRoutes(0, indexed, scanned);
  }

  static List<String> stale() {
    return TestTables.STALE;
  }

  @ParameterizedTest
  @MethodSource("stale")
  void scansTheFragmentsOfAStaleIndex(String name) {
    for (String select : List.of("COUNT(*)", "id")) {
      QueryAssert query =
          Twin.of(name)
              .assertQuery("SELECT " + select + " FROM t WHERE country = 'US'")
              .matchesPlainSpark();
      assertThat(query.metric(Counter.SCAN_FRAGMENTS)).isPositive();
    }
  }

  @Test
  void trustsAnIndexThatItIsToldNotToVerify() {
    Twin stale = Twin.of("py038_stable_updated_optimized");
    String count = "SELECT COUNT(*) FROM t WHERE country = 'US'";
    stale.with("verify_indexes", "always").assertQuery(count).returns(65);
    stale.with("verify_indexes", "never").assertQuery(count).returns(77).usesIndex();
  }

  @Test
  void readsTablesOfEarlyLanceVersions() {
    Optional<Path> shared = TestTables.shared("tables.zip");
    org.junit.jupiter.api.Assumptions.assumeTrue(
        shared.isPresent(), "No shared/tables.zip beside the checkout.");
    Map.of("v0.7.5_with_deletions", 90, "v0.8.0_migrated", 92, "v0.20.0_indexes", 4)
        .forEach(
            (name, rows) -> {
              var table =
                  TestSpark.load(shared.get().resolve("tables/upstream/" + name + ".lance"));
              String column = table.columns()[table.columns().length - 1];
              assertThat(table.count()).isEqualTo((long) rows);
              assertThat(table.collectAsList()).hasSize(rows);
              assertThat(table.where(column + " >= 0").count()).isEqualTo((long) rows);
            });
  }
}
