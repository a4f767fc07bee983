package io.lanceidx.spark.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TestTables;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Runs one query through lance-idx, and checks its result, its route and what it read. */
public final class QueryAssert {
  /** What plain Spark has answered. Many tests ask it one query for each way of reading a table. */
  private static final Map<List<Object>, List<Row>> ANSWERS = new ConcurrentHashMap<>();

  private final Twin table;
  private final String description;
  private final UnaryOperator<Dataset<Row>> query;
  private final Dataset<Row> result;
  private final List<Row> rows;

  QueryAssert(Twin table, String description, UnaryOperator<Dataset<Row>> query) {
    this.table = table;
    this.description = description + " on " + table.lance().getFileName() + " " + table.options();
    this.query = query;
    this.result = query.apply(table.load());
    this.rows = result.collectAsList();
  }

  /** The same column types and the same rows, in the same order as far as the query has one. */
  public QueryAssert matchesPlainSpark() {
    Dataset<Row> expected = query.apply(table.rows());
    assertThat(result.schema().catalogString())
        .as(description)
        .isEqualTo(expected.schema().catalogString());
    List<Row> expectedRows = answerTo(expected);
    assertThat(Rows.sorted(rows)).as(this::explained).isEqualTo(Rows.sorted(expectedRows));
    List<Integer> keys = Plans.sortKeys(expected);
    assertThat(Rows.inOrder(rows, keys))
        .as(this::explained)
        .isEqualTo(Rows.inOrder(expectedRows, keys));
    return this;
  }

  private static List<Row> answerTo(Dataset<Row> plain) {
    LogicalPlan plan = plain.queryExecution().analyzed();
    if (!plan.deterministic() || plan.toString().contains("RelationV2")) {
      return plain.collectAsList();
    }
    List<Object> question =
        List.of(plain.sparkSession().conf().getAll(), plain.schema(), plan.canonicalized());
    List<Row> rows = Objects.requireNonNullElseGet(ANSWERS.get(question), plain::collectAsList);
    if (rows.size() <= 1000) {
      ANSWERS.put(question, rows);
    }
    return rows;
  }

  /** One row, of these values. */
  public QueryAssert returns(Object... values) {
    assertThat(Rows.sorted(rows))
        .as(this::explained)
        .isEqualTo(Rows.sorted(List.of(org.apache.spark.sql.RowFactory.create(values))));
    return this;
  }

  /** Every fragment took the index route, as the tasks themselves report. */
  public QueryAssert usesIndex() {
    assertThat(metric(Counter.INDEX_FRAGMENTS)).as(this::explained).isPositive();
    assertThat(metric(Counter.SCAN_FRAGMENTS)).as(this::explained).isZero();
    return this;
  }

  public QueryAssert takesRoutes(int metadata, int index, int scan) {
    assertThat(
            Stream.of(Counter.METADATA_FRAGMENTS, Counter.INDEX_FRAGMENTS, Counter.SCAN_FRAGMENTS)
                .map(counter -> (int) metric(counter)))
        .as(this::explained)
        .containsExactly(metadata, index, scan);
    return this;
  }

  /** The query gives the same rows with the table's data files gone. */
  public QueryAssert readsNoColumns() {
    assertThat(metric(Counter.ROWS_SCANNED)).as(this::explained).isZero();
    Dataset<Row> gutted = query.apply(table.at(TestTables.withoutData(table.lance())).load());
    assertThat(Rows.sorted(gutted.collectAsList())).as(description).isEqualTo(Rows.sorted(rows));
    return this;
  }

  public QueryAssert pushesAggregate() {
    return explains("PushedAggregates");
  }

  /** The table's readers do every join. */
  public QueryAssert joinsNothingInSpark() {
    assertThat(Plans.nodes(result, org.apache.spark.sql.execution.joins.BaseJoinExec.class))
        .as(this::explained)
        .isEmpty();
    return this;
  }

  /** How many rows the table's scans gave to Spark. */
  public long rowsFromReaders() {
    return Plans.scans(result).stream()
        .mapToLong(scan -> scan.metrics().apply("numOutputRows").value())
        .sum();
  }

  public QueryAssert leavesAggregateToSpark() {
    assertThat(plan()).as(description).doesNotContain("PushedAggregates");
    return this;
  }

  public QueryAssert explains(String... parts) {
    assertThat(plan()).as(description).contains(parts);
    return this;
  }

  public long metric(Counter counter) {
    return Plans.scans(result).stream()
        .mapToLong(scan -> scan.metrics().get(counter.key()).fold(() -> 0L, each -> each.value()))
        .sum();
  }

  public Dataset<Row> result() {
    return result;
  }

  public String plan() {
    return result.queryExecution().executedPlan().toString();
  }

  private String explained() {
    return description + "\n" + plan();
  }
}
