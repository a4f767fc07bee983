package io.lanceidx.dev.demo;

import static io.lanceidx.dev.TextTable.number;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.TextTable;
import io.lanceidx.dev.engine.Execution;
import io.lanceidx.dev.engine.Route;
import io.lanceidx.dev.engine.SparkEngine;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;

/** Runs queries on one table through its indexes and as a plain scan, and prints both. */
final class Comparison {
  private static final Map<String, String> PLAIN_SCAN =
      Map.of("aggregate_pushdown", "off", "use_scalar_index", "false");
  private static final int SHOWN_ROWS = 20;
  private static final int FETCHED_ROWS = 10_000;
  private static final double REPEAT_MILLIS = 1_000;

  private final SparkSession spark;
  private final Dataset<Row> indexed;
  private final Dataset<Row> plain;

  Comparison(SparkSession spark, String table) {
    this.spark = spark;
    this.indexed = spark.read().format("lance-idx").load(table);
    this.plain = spark.read().format("lance-idx").options(PLAIN_SCAN).load(table);
  }

  void show(String sql) {
    requireQuery(sql);
    indexed.createOrReplaceTempView("t");
    Dataset<Row> query = spark.sql(sql);
    System.out.printf("%n%s%n%n", sql);
    Execution first = run(sql);
    System.out.print(render(List.of(query.columns()), first.rows()));
    String route = Route.of(query);
    System.out.println("route       " + (route.isEmpty() ? "does not read t" : route));
    double millis = fastest(sql);
    System.out.printf(
        "lance-idx   %s ms (first run %s ms)%n", number(millis), number(first.millis()));

    plain.createOrReplaceTempView("t");
    Execution plainFirst = run(sql);
    double plainMillis = fastest(sql);
    System.out.printf(
        "plain scan  %s ms, %s times as long%s%n",
        number(plainMillis), number(plainMillis / millis), verdict(first, plainFirst));
  }

  /** The text runs many times, so it must not be a statement that changes anything. */
  private void requireQuery(String sql) {
    try {
      spark.sessionState().sqlParser().parseQuery(sql);
    } catch (ParseException e) {
      throw new DevException("This is not a query that Spark can read:" + e.getMessage());
    }
  }

  private Execution run(String sql) {
    long start = System.nanoTime();
    List<Row> rows = spark.sql(sql).takeAsList(FETCHED_ROWS);
    double millis = Execution.millisSince(start);
    return new Execution(rows.stream().map(SparkEngine::cells).toList(), millis, 0);
  }

  /** The best time of as many runs as start within a second. */
  private double fastest(String sql) {
    double best = Double.MAX_VALUE;
    long start = System.nanoTime();
    do {
      best = Math.min(best, run(sql).millis());
    } while (Execution.millisSince(start) < REPEAT_MILLIS);
    return best;
  }

  private static String render(List<String> columns, List<List<String>> rows) {
    TextTable table = new TextTable(columns);
    rows.stream().limit(SHOWN_ROWS).forEach(table::add);
    if (rows.size() <= SHOWN_ROWS) {
      return table.toString();
    }
    String total = rows.size() == FETCHED_ROWS ? "the first " + FETCHED_ROWS : "" + rows.size();
    return table + "(" + SHOWN_ROWS + " of " + total + " rows)\n";
  }

  private static String verdict(Execution one, Execution other) {
    if (one.rows().size() == FETCHED_ROWS) {
      return "";
    }
    return one.answer().differenceFrom(other.answer()).isEmpty()
        ? ", same result"
        : ", A DIFFERENT RESULT (expected only if the query leaves the choice of rows open)";
  }
}
