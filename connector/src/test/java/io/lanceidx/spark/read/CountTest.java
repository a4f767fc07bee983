package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Plans;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** COUNT and COUNT(DISTINCT), in each pushdown mode. */
class CountTest {
  private static final String MODE = "aggregate_pushdown";
  private static final List<String> PUSHING = List.of("auto", "partial", "complete");

  /** A distinct count in each mode, against plain Spark and against itself unpushed. */
  private static void assertDistinct(Twin table, String sql, Consumer<QueryAssert> route) {
    table.with(MODE, "off").assertQuery(sql).matchesPlainSpark().leavesAggregateToSpark();
    for (String mode : PUSHING) {
      route.accept(table.with(MODE, mode).assertQuery(sql).matchesPlainSpark().pushesAggregate());
    }
  }

  private static void assertDistinctFromIndexes(Twin table, String sql) {
    assertDistinct(table, sql, query -> query.usesIndex().readsNoColumns());
  }

  @Test
  void countsDistinctValuesOfOneFragment() {
    Path table =
        TableBuilder.create(column("x", INT)).appendValues(1, 2, 2, null).bitmap("x").path();
    assertDistinctFromIndexes(
        Twin.of(table, "SELECT * FROM VALUES 1, 2, 2, NULL v(x)"),
        "SELECT COUNT(DISTINCT x) FROM t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        // Values that fragments share; a filter; NULLs; a value that only a deleted row holds.
        "py038_clean; SELECT COUNT(DISTINCT country) FROM t",
        "py038_clean; SELECT COUNT(DISTINCT user_id) FROM t WHERE country IN ('US', 'DE') AND paid",
        "py038_clean; SELECT COUNT(DISTINCT status), COUNT(status) FROM t",
        "py038_deleted; SELECT COUNT(DISTINCT country) FROM t",
        "py038_deleted; SELECT COUNT(*) + 1, COUNT(DISTINCT device) FROM t WHERE country = 'nowhere'"
      })
  void countsDistinctValuesFromIndexes(String table, String sql) {
    assertDistinctFromIndexes(Twin.of(table), sql);
  }

  @Test
  void mixesIndexedAndUnindexedFragments() {
    assertDistinct(
        Twin.of("java7_two_segments"),
        "SELECT COUNT(*), COUNT(DISTINCT country) FROM t",
        query -> query.takesRoutes(0, 2, 1).explains("index=2, scan=1", "does not cover 1 of 3"));
  }

  @Test
  void countsAndCountsDistinctInOneScan() {
    assertDistinct(
        Twin.of("py038_deleted"),
        "SELECT COUNT(*), COUNT(DISTINCT country) FROM t WHERE user_id = 5",
        query -> assertThat(Plans.scans(query.usesIndex().readsNoColumns().result())).hasSize(1));
  }

  @Test
  void emitsEachOfManyDistinctValuesOnce() {
    Path path =
        TableBuilder.create(column("x", INT))
            .append(300_000, 75_000, row -> new Object[] {row % 100_000})
            .bitmap("x")
            .path();
    Twin table = Twin.of(path, "SELECT CAST(id % 100000 AS INT) x FROM range(300000)");
    String sql = "SELECT COUNT(DISTINCT x) FROM t";
    assertDistinctFromIndexes(table, sql);
    BatchScanExec scan =
        (BatchScanExec) Plans.scans(table.with(MODE, "partial").assertQuery(sql).result()).get(0);
    assertThat(scan.metrics().apply("numOutputRows").value()).isEqualTo(100_000);
  }

  @Test
  void emitsThePartialRowsThatSparkExpects() {
    String sql =
        "SELECT device, COUNT(*), COUNT(status), MIN(day), MAX(user_id), SUM(amount) FROM t GROUP BY 1";
    Twin table = Twin.of("py038_deleted").with(MODE, "partial");
    Dataset<Row> query = table.assertQuery(sql).matchesPlainSpark().usesIndex().result();

    // Spark makes the scan's output from the aggregates, whatever the source says its schema is.
    BatchScanExec scan = (BatchScanExec) Plans.scans(query).get(0);
    assertThat(typesOf(scan.scan().readSchema())).isEqualTo(typesOf(scan.schema()));
    assertThat(typesOf(scan.schema())).isEqualTo(typesOf(query.schema()));

    HashAggregateExec top = Plans.nodes(query, HashAggregateExec.class).get(0);
    assertThat(top.aggregateExpressions().forall(call -> call.mode().equals(Final$.MODULE$)))
        .isTrue();
    assertThat(top.aggregateExpressions().size()).isEqualTo(5);
  }

  private static List<DataType> typesOf(StructType schema) {
    return Stream.of(schema.fields()).map(StructField::dataType).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"COUNT(*)", "COUNT(DISTINCT country)", "COUNT(*), COUNT(DISTINCT country)"})
  void endsInSparksAggregateOnlyWhenPartial(String select) {
    String sql = "SELECT " + select + " FROM t WHERE paid";
    for (String mode : PUSHING) {
      Dataset<Row> query = Twin.of("py038_deleted").with(MODE, mode).assertQuery(sql).result();
      assertThat(Plans.nodes(query, HashAggregateExec.class).isEmpty())
          .isEqualTo(!mode.equals("partial"));
      if (!mode.equals("partial")) {
        assertThat(Plans.nodes(query, ShuffleExchangeExec.class)).isEmpty();
      }
    }
  }

  @Test
  void countsAllRowsFromTheManifest() {
    Twin table = Twin.of("py038_deleted");
    QueryAssert auto = table.assertQuery("SELECT COUNT(*) FROM t").matchesPlainSpark();
    assertThat(auto.result().queryExecution().executedPlan())
        .isInstanceOf(LocalTableScanExec.class);
    QueryAssert partial = table.with(MODE, "partial").assertQuery("SELECT COUNT(*) FROM t");
    partial.matchesPlainSpark().takesRoutes(2, 0, 0).readsNoColumns();
    assertThat(partial.metric(Counter.INDEX_BYTES)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "partial", "complete", "off"})
  void countsNothingInAnEmptyTable(String mode) {
    Twin table = Twin.of("py038_empty").with(MODE, mode);
    table.assertQuery("SELECT COUNT(*) + 1 FROM t").returns(1);
    table
        .assertQuery("SELECT COUNT(*) + 1, COUNT(DISTINCT country) + 1 FROM t WHERE paid")
        .returns(1, 1);
  }

  @ParameterizedTest
  @CsvSource({"true, partial", "false, partial", "true, auto", "false, auto"})
  void keepsDifferentlyFilteredCountsApart(String adaptive, String mode) {
    SparkSession session = TestSpark.newSession();
    session.conf().set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> rows = session.read().parquet(TestTables.parquet("py038_deleted").toString());
    new Twin(TestTables.lance("py038_deleted"), rows, Map.of(MODE, mode))
        .assertQuery(
            "SELECT COUNT(*) FROM t WHERE country = 'US' UNION ALL SELECT COUNT(*) FROM t WHERE country = 'DE'"
                + " UNION ALL SELECT COUNT(DISTINCT user_id) FROM t WHERE lower(country) = 'us'"
                + " UNION ALL SELECT COUNT(DISTINCT user_id) FROM t WHERE lower(country) = 'de'")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @Test
  void ignoresIndexesWhenToldTo() {
    Twin table = Twin.of("py038_deleted").with("use_scalar_index", "false");
    for (String mode : PUSHING) {
      QueryAssert query =
          table
              .with(MODE, mode)
              .assertQuery("SELECT COUNT(*), COUNT(DISTINCT device) FROM t WHERE country = 'US'")
              .matchesPlainSpark()
              .takesRoutes(0, 0, 2)
              .explains("use_scalar_index is false");
      assertThat(query.metric(Counter.INDEX_BYTES)).isZero();
    }
  }

  @Test
  void countsRealFlights() {
    Optional<Path> shared = TestTables.shared("flights.zip");
    Assumptions.assumeTrue(shared.isPresent(), "No shared/flights.zip beside the checkout.");
    Twin flights =
        Twin.of(shared.get().resolve("flights.lance"), shared.get().resolve("flights.parquet"));
    for (String mode : PUSHING) {
      flights
          .with(MODE, mode)
          .assertQuery("SELECT COUNT(*), COUNT(DISTINCT destination) FROM t WHERE origin = 'SFO'")
          .returns(60869, 49)
          .takesRoutes(0, 6, 1);
    }
    flights
        .assertQuery(
            "SELECT COUNT(*), COUNT(DISTINCT origin) FROM t WHERE delay >= 60 AND destination <> 'ORD'")
        .returns(143282, 220);
    ValuesTest.inLosAngeles(
        () ->
            flights
                .assertQuery("SELECT COUNT(*) FROM t WHERE date >= '2001-03-01'")
                .matchesPlainSpark());
  }
}
