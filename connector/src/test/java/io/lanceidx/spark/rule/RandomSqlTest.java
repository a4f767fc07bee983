package io.lanceidx.spark.rule;

import static java.util.stream.Collectors.joining;

import io.lanceidx.core.testing.History;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/**
 * Random aggregates, also above joins, subqueries and set operations, on tables with random pasts,
 * against plain Spark, in every pushdown mode.
 */
class RandomSqlTest {
  private static final List<String> MODES = List.of("auto", "partial", "complete", "off");
  private static final List<String> KEYS =
      List.of(
          "n",
          "s",
          "x",
          "upper(s)",
          "n % 3",
          "floor(n / 10)",
          "id div 7",
          "width_bucket(x, -2, 2, 4)",
          "x > 0",
          "s IS NULL",
          "length(s)",
          "c",
          "1 + 1L",
          "concat(s, n)");

  /**
   * Arguments of every shape: constants, NULL, expressions of one column and of two, an alias of a
   * constant.
   */
  private static final List<String> NUMBERS =
      List.of(
          "1",
          "0",
          "CAST(NULL AS INT)",
          "k",
          "n",
          "-n",
          "n * 2 + k",
          "n + length(s)",
          "coalesce(n, 0)",
          "IF(s = 'a', 1, NULL)",
          "CAST(n AS DECIMAL(9, 2))",
          "id % 4",
          "CAST(n AS DECIMAL(7, 2)) * (1 - CAST(id % 9 AS DECIMAL(12, 2)))",
          "CAST(id AS DECIMAL(12, 3)) / 7",
          "CASE WHEN n > id THEN id WHEN s = 'a' THEN n END",
          "coalesce(n, id, 1.5)");

  private static final List<String> FUNCTIONS =
      List.of(
          "COUNT(@)",
          "COUNT(DISTINCT @)",
          "COUNT(@, @)",
          "COUNT(DISTINCT @, c)",
          "SUM(@)",
          "SUM(DISTINCT @)",
          "AVG(@)",
          "MIN(@)",
          "MAX(@)",
          "MAX(@) FILTER (WHERE ?)",
          "bool_or(@ > 0)",
          "bool_and(true)",
          "count_if(true)",
          "sort_array(collect_set(@))",
          "median(@)",
          "round(var_pop(@), 6)",
          "approx_count_distinct(@)",
          "MAX(c)");
  private static final List<String> TESTS =
      List.of(
          "n < 5",
          "n BETWEEN -2 AND 7",
          "n IN (1, 2, NULL)",
          "n <=> 0",
          "n IS NULL",
          "abs(n) % 2 = 1",
          "s >= 'b'",
          "s <> 'a'",
          "s LIKE 'k%'",
          "s RLIKE '[ab1]'",
          "lower(s) = 'z'",
          "coalesce(s, 'a') = 'a'",
          "x = 0",
          "x < 0",
          "x > 1",
          "isnan(x)",
          "x IN (0.25, 2)",
          "id % 3 = 0",
          "n > x",
          "id < n * 3",
          "CAST(n AS DECIMAL(9, 2)) / 3 >= id");

  /** {@code #} stands for any column, and {@code ?} for a condition. */
  private static final List<String> AGGREGATES =
      List.of(
          "COUNT(*)",
          "COUNT(#)",
          "COUNT(DISTINCT #)",
          "COUNT(DISTINCT #, #)",
          "MIN(n)",
          "MAX(s)",
          "MIN(x) + 0.0D",
          "MAX(x) + 0.0D",
          "SUM(n)",
          "SUM(x)",
          "AVG(n)",
          "SUM(DISTINCT n)",
          "SUM(id)",
          "SUM(n * id)",
          "AVG(id - n)",
          "MAX(x * n) + 0.0D",
          "COUNT(*) FILTER (WHERE ?)",
          "COUNT(DISTINCT #) FILTER (WHERE ?)",
          "SUM(n) FILTER (WHERE ?)",
          "count_if(?)",
          "SUM(CASE WHEN ? THEN 1 ELSE 0 END)",
          "MAX(CASE WHEN ? THEN n END)",
          "SUM(CAST(isnull(#) AS INT))",
          "median(n)",
          "percentile(n, 0.9)",
          "round(stddev(n), 6)",
          "sort_array(collect_set(s))",
          "approx_count_distinct(s)",
          "SUM(CASE WHEN ? THEN id * 0.25 ELSE 0 END)",
          "round(covar_pop(n, id), 4)");

  /**
   * Each gives the columns of {@code t}. {@code ?} stands for a condition, {@code #} for a column,
   * and {@code ~} for a kind of join.
   */
  private static final List<String> SOURCES =
      List.of(
          "SELECT t.* FROM t ~ JOIN d ON t.# = d.#",
          "SELECT t.id, d.n, t.s, d.x FROM t ~ JOIN d ON t.# = d.#",
          "SELECT t.id, t.n, d.s, t.x FROM d ~ JOIN t ON t.# <=> d.#",
          "SELECT t.id, d.n, t.s, t.x FROM t ~ JOIN d ON t.n < d.n AND t.# = d.#",
          "SELECT a.id, b.n, d.s, a.x FROM t a JOIN (SELECT * FROM t WHERE ?) b ON a.# = b.# ~ JOIN d ON a.n = d.n",
          "SELECT u.id, d.n, u.s, u.x FROM (SELECT * FROM t UNION ALL SELECT * FROM t WHERE ?) u ~ JOIN d ON u.# = d.#",
          "SELECT * FROM t WHERE # IN (SELECT # FROM d)",
          "SELECT a.id, c.n, a.s, b.x FROM t a ~ JOIN t b ON a.n = b.id JOIN (SELECT * FROM t WHERE ?) c ON b.# = c.#",
          "SELECT a.* FROM t a JOIN (SELECT * FROM t WHERE ?) b ON a.n = b.id JOIN t c ON b.n = c.id",
          "SELECT a.id, b.n, a.s, a.x FROM (SELECT * FROM t WHERE ?) a ~ JOIN t b ON a.n = b.n AND a.s = b.s",
          "SELECT * FROM t WHERE # NOT IN (SELECT # FROM t WHERE ?)",
          "SELECT * FROM t WHERE (?) OR # IN (SELECT # FROM d)",
          "SELECT * FROM t WHERE NOT EXISTS (SELECT 1 FROM d WHERE d.# = t.#)",
          "SELECT * FROM t WHERE # >= (SELECT MAX(#) FROM d) OR n < (SELECT AVG(n) FROM t)",
          "SELECT * FROM t WHERE id > (SELECT AVG(id) FROM t WHERE ?)",
          "SELECT * FROM t UNION ALL SELECT * FROM d UNION ALL SELECT * FROM t WHERE ?",
          "SELECT 1L AS id, n, s, 1D AS x FROM (SELECT n, s FROM t INTERSECT SELECT n, s FROM d)",
          "SELECT 1L AS id, n, 'a' AS s, 1D AS x FROM (SELECT n FROM t EXCEPT SELECT n FROM t WHERE ?)");

  private static final List<String> JOINS = List.of("INNER", "INNER", "LEFT", "RIGHT", "FULL");

  @Property(tries = 4, seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void agreesWithPlainSpark(@ForAll long seed) {
    Random random = new Random(seed);
    History history = History.indexed(random);
    for (int step = 0; step < 4; step++) {
      history.step();
    }
    Dataset<Row> rows =
        TestSpark.spark()
            .createDataFrame(
                history.rows().stream().map(RowFactory::create).toList(),
                StructType.fromDDL("id BIGINT, n INT, s STRING, x DOUBLE"));
    Twin table = new Twin(history.table().path(), rows, Map.of());

    Twin withoutAdaptive =
        table.inSessionWith(
            "spark.sql.adaptive.enabled", "false", "spark.sql.ansi.enabled", "false");
    for (int query = 0; query < Integer.getInteger("lanceidx.randomQueries", 6); query++) {
      String mode = query % 2 == 0 ? "auto" : pick(random, MODES);
      (query % 3 == 0 ? withoutAdaptive : table)
          .with("aggregate_pushdown", mode)
          .assertQuery(sql(random, "SELECT * FROM t"))
          .matchesPlainSpark();

      Twin joined = random.nextBoolean() ? table : withoutAdaptive;
      joined.rows().where("id % 17 = 0 AND " + condition(random, 0)).createOrReplaceTempView("d");
      String source =
          pick(random, SOURCES)
              .replace("#", pick(random, History.INDEXABLE))
              .replace("~", pick(random, JOINS))
              .replace("?", condition(random, 1));
      joined.with("aggregate_pushdown", mode).assertQuery(sql(random, source)).matchesPlainSpark();
    }
  }

  private static String sql(Random random, String source) {
    List<String> keys =
        Stream.generate(() -> pick(random, KEYS)).limit(random.nextInt(3)).distinct().toList();
    Stream<String> aggregates =
        Stream.generate(() -> aggregate(random)).limit(1 + random.nextInt(3));
    String sql =
        Stream.concat(keys.stream(), aggregates)
            .collect(
                joining(
                    ", ", "SELECT ", " FROM (SELECT 'web' AS c, 3 AS k, * FROM (" + source + "))"));
    if (random.nextInt(4) > 0) {
      sql += " WHERE " + condition(random, 2);
    }
    String shape = pick(random, List.of("?", "?", "?", "ROLLUP (?)", "CUBE (?)"));
    return keys.isEmpty() ? sql : sql + " GROUP BY " + shape.replace("?", String.join(", ", keys));
  }

  private static String aggregate(Random random) {
    return pick(random, random.nextBoolean() ? AGGREGATES : FUNCTIONS)
        .replaceFirst("@", pick(random, NUMBERS))
        .replace("@", pick(random, NUMBERS))
        .replaceFirst("#", pick(random, History.INDEXABLE))
        .replace("#", pick(random, History.INDEXABLE))
        .replace("?", condition(random, 1));
  }

  private static String condition(Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 0, 1 -> pick(random, TESTS);
      case 2 -> "NOT (" + condition(random, depth - 1) + ")";
      default ->
          "(%s %s %s)"
              .formatted(
                  condition(random, depth - 1),
                  random.nextBoolean() ? "AND" : "OR",
                  condition(random, depth - 1));
    };
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
