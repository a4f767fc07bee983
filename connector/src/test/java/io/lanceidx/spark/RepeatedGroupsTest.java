package io.lanceidx.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The search for duplicates, in a table where nearly every row is a group of its own. */
@Tag("slow")
class RepeatedGroupsTest {
  /** The two rows of a repeated key lie in different fragments. */
  private static final String ROWS =
      "SELECT IF(id % 100000 = 7, NULL, string(IF(id % 500 = 0, id % 300000, id) * 7919)) AS k, int(id % 2) AS b, id FROM range(0, 600000, 1, 3)";

  private static final Twin TABLE = saved();

  private static Twin saved() {
    Path path = TestTables.newPath("repeats.lance");
    TestSpark.spark().sql(ROWS).write().format("lance-idx").save(path.toString());
    return Twin.of(path, ROWS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, COUNT(*), MIN(id) FROM t GROUP BY k HAVING COUNT(*) > 1",
        "SELECT COUNT(*), SUM(n) FROM (SELECT k, b, COUNT(k) AS n FROM t GROUP BY k, b HAVING n >= 2)",
        "SELECT k FROM t GROUP BY k HAVING COUNT(*) = 6"
      })
  void leavesOutMostGroupsOfOneRow(String sql) {
    assertThat(
            TABLE
                .assertQuery(sql)
                .matchesPlainSpark()
                .explains("Groups: repeated")
                .rowsFromReaders())
        .isBetween(600L, 30_000L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "COUNT(*) >= 1",
        "COUNT(*) = 1",
        "COUNT(*) < 2",
        "SUM(id) > 1",
        "COUNT(*) > 1 OR k = '7919'"
      })
  void keepsThemForAnyOtherCondition(String condition) {
    String sql = "SELECT COUNT(*) FROM (SELECT k FROM t GROUP BY k HAVING " + condition + ")";
    assertThat(TABLE.assertQuery(sql).matchesPlainSpark().plan())
        .doesNotContain("Groups: repeated");
  }
}
