package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.STRING;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.WriteParams;

/** Reading rows: selective filters, metadata columns, statistics and versions. */
class RowReadTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void readsOnlyTheRowsThatAnIndexSelects(boolean stableRowIds) {
    WriteParams.Builder params = new WriteParams.Builder().withEnableStableRowIds(stableRowIds);
    Path path =
        TableBuilder.create(
                TestTables.newPath("t.lance"), params, column("k", INT), column("text", STRING))
            .append(40_000, 10_000, row -> new Object[] {row % 1000, "row " + row})
            .bitmap("k")
            .delete("k % 3 = 0")
            .path();
    QueryAssert query =
        Twin.of(path, "SELECT CAST(id % 1000 AS INT) k, 'row ' || id text FROM range(40000)")
            .assertQuery("SELECT * FROM t WHERE k = 7")
            .matchesPlainSpark()
            .usesIndex();
    assertThat(query.metric(Counter.ROWS_SCANNED)).isEqualTo(40);
  }

  @Test
  void hasLancesMetadataColumns() {
    Dataset<Row> plain = Twin.of("py038_clean").load();
    assertThat(plain.columns()).doesNotContain("_rowid", "_rowaddr");
    Row row = plain.select("id", "_rowid", "_rowaddr").where("id = 401").first();
    assertThat(List.of(row.get(1), row.get(2))).containsOnly((1L << 32) + 1);
    assertThat(plain.where("_rowaddr = 2").select("id").first().getLong(0)).isEqualTo(2);

    assertThat(plain.selectExpr("MAX(_rowaddr)").first().getLong(0)).isEqualTo((2L << 32) + 399);

    Dataset<Row> stable =
        Twin.of("py038_stable_compacted").load().select("id", "_rowid", "_rowaddr");
    assertThat(stable.where("_rowid = id AND _rowid <> _rowaddr").count())
        .isEqualTo(stable.count());
  }

  @Test
  void tellsTheOptimizerItsSize() {
    // Spark 4.3 asks for more than the size only with this setting.
    SparkSession planning = TestSpark.newSession();
    planning.conf().set("spark.sql.cbo.planStats.enabled", "true");
    Dataset<Row> small = Twin.of("py038_clean").load().select("id", "device");
    var scan = small.queryExecution().optimizedPlan().collectLeaves().head();
    var stats =
        SQLConf.withExistingConf(
            planning.sessionState().conf(), () -> ((LeafNode) scan).computeStats());
    assertThat(stats.rowCount().get().longValue()).isEqualTo(1200);
    assertThat(stats.attributeStats().values().head().distinctCount().get().longValue())
        .isEqualTo(small.select("device").distinct().count());

    Dataset<Row> join = TestSpark.spark().range(100_000_000).join(small, "id");
    assertThat(join.queryExecution().sparkPlan().exists(BroadcastHashJoinExec.class::isInstance))
        .isTrue();
  }

  @Test
  void aViewSeesAppendsAndDeletes() {
    TableBuilder table = TableBuilder.create(column("x", INT)).appendValues(1, 2).bitmap("x");
    Dataset<Row> rows = TestSpark.load(table.path());
    rows.createOrReplaceTempView("live");
    Supplier<Object> sum = () -> TestSpark.spark().sql("SELECT SUM(x) FROM live").first().get(0);
    Supplier<Long> written =
        () -> {
          String out = TestTables.newPath("out").toString();
          rows.write().json(out);
          return TestSpark.spark().read().text(out).count();
        };
    assertThat(sum.get()).isEqualTo(3L);
    assertThat(written.get()).isEqualTo(2);
    table.appendValues(10, 20).delete("x = 1");
    assertThat(sum.get()).isEqualTo(32L);
    assertThat(written.get()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 150, 300})
  void readsSomeOrAllColumnsOfAWideTable(int columns) {
    String rows =
        IntStream.range(0, 300)
            .mapToObj(
                c -> (c % 2 == 0 ? "id + %d AS c%d" : "concat(id, '-%d') AS c%d").formatted(c, c))
            .collect(Collectors.joining(", ", "SELECT ", " FROM range(0, 50, 1, 1)"));
    Path table = TestTables.newPath("wide.lance");
    TestSpark.spark().sql(rows).write().format("lance-idx").save(table.toString());
    String backwards =
        IntStream.range(0, columns)
            .mapToObj(c -> "c" + (299 - c))
            .collect(Collectors.joining(", "));

    Twin.of(table, rows)
        .assertQuery("SELECT " + backwards + " FROM t WHERE c0 <> 7")
        .matchesPlainSpark();
  }
}
