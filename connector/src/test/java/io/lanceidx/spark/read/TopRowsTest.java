package io.lanceidx.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ORDER BY with LIMIT reads only the rows that can be among the first. */
class TopRowsTest {
  private static final String ROWS =
      """
      SELECT id, IF(id % 50 = 0, NULL, CAST(id * 7919 % 1009 AS INT)) AS n, concat('k', id % 4) AS k,
        IF(id % 400 = 0, NULL, concat('s', id * 31 % 5003)) AS s, IF(id % 1000 = 1, id, NULL) AS rare,
        element_at(array(0D, -0D, double('NaN'), double('-inf'), id / 7), CAST(id % 5 AS INT) + 1) AS x
      FROM range(0, 6000, 1, 3)
      """;
  private static final Path TABLE = TestTables.newPath("top.lance");

  @BeforeAll
  static void save() {
    TestSpark.spark().sql(ROWS).write().format("lance-idx").save(TABLE.toString());
    new TableBuilder(TABLE).bitmap("k", "s").btree("n", "x", "rare").delete("id % 9 = 4");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ORDER BY n DESC, id LIMIT 10",
        "ORDER BY n, id DESC LIMIT 10",
        "ORDER BY n NULLS FIRST, id LIMIT 10 OFFSET 105",
        "WHERE k = 'k1' ORDER BY s DESC, id LIMIT 5",
        "ORDER BY k, s NULLS LAST, id LIMIT 7",
        "ORDER BY rare DESC, n, id LIMIT 20",
        "ORDER BY x DESC, id LIMIT 3",
        "WHERE x > -1 ORDER BY x, id LIMIT 3",
        "ORDER BY n DESC, id % 7, id LIMIT 10"
      })
  void findsTheFirstRowsFromAnIndexOrAColumn(String clauses) {
    for (String indexes : List.of("true", "false")) {
      QueryAssert query =
          twin()
              .with("use_scalar_index", indexes)
              .assertQuery("SELECT id, n, s FROM t " + clauses)
              .matchesPlainSpark()
              .explains("PushedTopN");
      assertThat(query.rowsFromReaders()).as(query.plan()).isLessThan(400);
      assertThat(query.metric(Counter.INDEX_FRAGMENTS) > 0).isEqualTo(indexes.equals("true"));
    }
  }

  @Test
  void takesAnyOfTheRowsThatTieInEveryKey() {
    QueryAssert query =
        twin().assertQuery("SELECT k FROM t ORDER BY k DESC LIMIT 5").matchesPlainSpark();
    assertThat(query.rowsFromReaders()).isEqualTo(5);
  }

  private static Twin twin() {
    return Twin.of(TABLE, ROWS + " WHERE id % 9 <> 4");
  }
}
