package io.lanceidx.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates of a list column that has repeats, NULL elements, empty lists and NULL lists. */
class TagsTest {
  /** One fragment crosses a block of packed numbers. */
  private static final String ROWS =
      """
      SELECT id, CAST(id % 5 AS INT) AS k, IF(id % 13 = 0, NULL,
        slice(array(concat('t', id % 7), IF(id % 11 = 0, NULL, concat('t', id % 3)), 't1'), 1, CAST(id % 4 AS INT))) AS tags
      FROM range(0, 70000, 1, 1)
      """;

  private static final Path TABLE = TestTables.newPath("tags.lance");

  @BeforeAll
  static void save() {
    TestSpark.spark().sql(ROWS).write().format("lance-idx").save(TABLE.toString());
    new TableBuilder(TABLE).bitmap("k").delete("id % 100 = 3");
    new LanceIndexes(TestSpark.spark()).createIndex(TABLE.toString(), "tags");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT tag, COUNT(*), SUM(id) FROM (SELECT id, explode(tags) AS tag FROM t) GROUP BY 1",
        "SELECT k, tag, COUNT(*) FROM t LATERAL VIEW OUTER explode(tags) AS tag GROUP BY 1, 2",
        "SELECT COUNT(*), COUNT(tag), COUNT(DISTINCT tag), MAX(k) FROM t LATERAL VIEW explode(tags) AS tag",
        "SELECT k, COUNT(*) FROM t LATERAL VIEW explode(tags) AS tag WHERE tag > 't1' AND array_contains(tags, 't0') GROUP BY 1",
        "SELECT 100000 div floor(id / 0.9D), COUNT(tag) FROM t LATERAL VIEW explode(tags) AS tag WHERE id < 9 GROUP BY 1",
        "SELECT tag, COUNT(*) FROM (SELECT tags FROM t UNION ALL SELECT tags FROM t WHERE k = 1) LATERAL VIEW explode(tags) AS tag GROUP BY 1",
        "SELECT array_contains(tags, 't2'), COUNT(*) FROM t GROUP BY 1",
        "SELECT COUNT(*) FROM t WHERE NOT array_contains(tags, 't2')"
      })
  void countsFromTheDecodedLists(String sql) {
    QueryAssert query = twin().assertQuery(sql).matchesPlainSpark().pushesAggregate();
    assertThat(query.rowsFromReaders()).as(query.plan()).isLessThan(50);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "count_if(array_contains(tags, 't2')) / COUNT(*)",
        "COUNT(*) FILTER (WHERE array_contains(tags, 't2')), SUM(CASE WHEN array_contains(tags, 't5') THEN 1 ELSE 0 END)"
      })
  void usesTheLabelListAloneWhereOnlyTrueCounts(String aggregates) {
    twin()
        .assertQuery("SELECT k, " + aggregates + " FROM t GROUP BY 1")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @Test
  void blamesTheGeneratorAndNotTheFilterThatSparkPutsBelowIt() {
    twin()
        .assertQuery(
            "SELECT place, COUNT(*) FROM t LATERAL VIEW posexplode(tags) AS place, tag GROUP BY 1")
        .matchesPlainSpark()
        .leavesAggregateToSpark()
        .explains("below posexplode, tags is not a stored scalar column");
  }

  private static Twin twin() {
    return Twin.of(TABLE, ROWS + " WHERE id % 100 <> 3");
  }
}
