package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.ChildJvm;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Queries whose sizes the planner guesses far too low, in a JVM with a heap of 1 GB. */
@Tag("slow")
class SmallHeapSparkTest {
  @Test
  void countsBytesAsTheyArriveAndGoesOnByAnotherPlan() throws Exception {
    ChildJvm child = ChildJvm.run(SmallHeapSparkTest.class, Map.of(), List.of());
    assertThat(child.status()).as(child.output()).isZero();
  }

  public static void main(String[] arguments) {
    int status = 1;
    try {
      run(Lake.create());
      status = 0;
    } catch (Throwable failure) {
      System.err.println(Throwables.getStackTrace(failure));
    } finally {
      System.exit(status);
    }
  }

  private static void run(Lake lake) {
    Path file = TestTables.newPath("many.parquet");
    lake.spark()
        .sql("SELECT INT(id DIV 2000000) k FROM range(0, 20000000, 1, 1)")
        .write()
        .parquet(file.toString());
    lake.spark().read().parquet(file.toString()).createOrReplaceTempView("many");
    lake.run(
        "CREATE TABLE binaries AS SELECT binary(repeat(lpad(id % 650, 10, '0'), 100000)) b FROM range(0, 700, 1, 1)",
        "CREATE TABLE misleading AS SELECT binary(repeat(lpad(id % 250, 10, '0'), IF(id < 20, 1, 100000))) b FROM range(0, 300, 1, 1)",
        "CREATE TABLE documents AS SELECT INT(id) k, repeat(lpad(id, 10, '0'), 1000) text FROM range(0, 60000, 1, 1)",
        "CREATE TABLE facts AS SELECT INT(id * 7 % 600000) k, 0 v FROM range(0, 300000, 1, 1)",
        "CREATE TABLE few AS SELECT INT(id) k, 0 v FROM range(0, 100, 1, 1)");

    assertAnswers(lake, "SELECT COUNT(DISTINCT b) FROM binaries", "650", "Pushdown: partial");
    assertAnswers(
        lake,
        "SELECT COUNT(DISTINCT b), COUNT(b) FROM misleading",
        "270 300",
        "Pushdown: complete");
    assertAnswers(
        lake,
        "SELECT COUNT(*), MAX(many.k + v) FROM few JOIN many USING (k)",
        "20000000 9",
        "dimensions too large");
    lake.run("SET spark.sql.autoBroadcastJoinThreshold = 1");
    assertAnswers(
        lake,
        "SELECT MAX(length(text) + v), COUNT(*) FROM facts JOIN documents USING (k)",
        "10000 34286",
        "dimensions too large");
  }

  private static void assertAnswers(Lake lake, String sql, String row, String route) {
    long start = System.nanoTime();
    Dataset<Row> query = lake.spark().sql(sql);
    assertThat(Lake.rows(query)).containsExactly(row);
    System.out.println((System.nanoTime() - start) / 1_000_000 + " ms: " + sql);
    assertThat(query.queryExecution().executedPlan().toString()).contains(route);
  }
}
