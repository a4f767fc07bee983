package io.lanceidx.spark.testing;

import io.lanceidx.core.testing.TestTables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Lance table, and the same rows as plain Spark has them. Queries call either one {@code t}. */
public record Twin(Path lance, Dataset<Row> rows, Map<String, String> options) {
  private static final Map<String, Twin> STORED = new ConcurrentHashMap<>();

  /** One of the {@link TestTables}, with its Parquet twin. */
  public static Twin of(String name) {
    return STORED.computeIfAbsent(
        name, any -> of(TestTables.lance(name), TestTables.parquet(name)));
  }

  public static Twin of(Path lance, Path parquet) {
    return new Twin(lance, TestSpark.spark().read().parquet(parquet.toString()), Map.of());
  }

  /** A table whose rows are what the SQL gives. */
  public static Twin of(Path lance, String rowsSql) {
    return new Twin(lance, TestSpark.spark().sql(rowsSql), Map.of());
  }

  public Twin with(String option, String value) {
    Map<String, String> more = new HashMap<>(options);
    more.put(option, value);
    return new Twin(lance, rows, more);
  }

  /** The same rows in a session of their own, with these pairs of a setting and its value. */
  public Twin inSessionWith(String... settings) {
    SparkSession session = TestSpark.newSession();
    for (int key = 0; key < settings.length; key += 2) {
      session.conf().set(settings[key], settings[key + 1]);
    }
    return new Twin(lance, session.createDataFrame(rows.collectAsList(), rows.schema()), options);
  }

  /** The same rows, in another copy of the table. */
  public Twin at(Path copy) {
    return new Twin(copy, rows, options);
  }

  public Dataset<Row> load() {
    return rows.sparkSession().read().format("lance-idx").options(options).load(lance.toString());
  }

  public QueryAssert assertQuery(String sql) {
    return assertQuery(
        sql,
        table -> {
          table.createOrReplaceTempView("t");
          return table.sparkSession().sql(sql);
        });
  }

  public QueryAssert assertQuery(String description, UnaryOperator<Dataset<Row>> query) {
    return new QueryAssert(this, description, query);
  }
}
