package io.lanceidx.dev.bench;

import static java.util.stream.Collectors.joining;

import io.lanceidx.dev.corpus.Recipe;
import io.lanceidx.dev.corpus.Recipes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** A table that is extreme in one way, with the heap and settings to try it under. */
record Scenario(
    String title, Recipe recipe, String heap, Map<String, String> settings, List<Query> queries) {
  /** The scenarios, by their names on the command line. */
  enum Name {
    FRAGMENTS,
    NULLS,
    DISTINCT;

    String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Scenario named(Name name) {
    return switch (name) {
      case FRAGMENTS -> fragments();
      case NULLS -> nulls();
      case DISTINCT -> distinct();
    };
  }

  private static Scenario fragments() {
    return new Scenario(
        "10,000 fragments of 100 rows",
        Recipes.smallFragments(),
        Options.DEFAULT_HEAP,
        Map.of(),
        List.of(
            Query.of("1", "SELECT COUNT(*) FROM t"),
            Query.of("2", "SELECT COUNT(*) FROM t WHERE lang = ?", Suites.GERMAN),
            Query.of("3", "SELECT lang, COUNT(DISTINCT label) FROM t GROUP BY lang"),
            Query.of("4", "SELECT SUM(id) FROM t WHERE lang = ?", Suites.GERMAN)));
  }

  private static Scenario nulls() {
    String profile =
        IntStream.range(0, Recipes.WIDE_COLUMNS)
            .mapToObj(i -> "COUNT(c" + i + ")")
            .collect(joining(", ", "SELECT COUNT(*), ", " FROM t"));
    return new Scenario(
        "A null profile of 200 indexed columns",
        Recipes.wide(),
        Options.DEFAULT_HEAP,
        // Only Parquet's V2 source counts from the files' footers. Elsewhere it gains nothing.
        Map.of(
            "spark.sql.sources.useV1SourceList", "", "spark.sql.parquet.aggregatePushdown", "true"),
        List.of(
            new Query("1 `COUNT(*), COUNT(c0), ... COUNT(c199)`", profile, List.of("")),
            new Query(
                "2 the same `WHERE c0 = 1`", profile + " WHERE c0 = ?", List.of("1", "2", "3"))));
  }

  private static Scenario distinct() {
    return new Scenario(
        "A distinct count of 10M values",
        Recipes.manyValues(),
        "1g",
        Map.of("spark.lance_idx.cache_size", "64m"),
        List.of(
            Query.of("1", "SELECT COUNT(DISTINCT in_btree) FROM t"),
            Query.of("2", "SELECT COUNT(DISTINCT in_bitmap) FROM t")));
  }
}
