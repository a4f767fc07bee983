package io.lanceidx.dev.engine;

import io.lanceidx.dev.LocalSpark;
import io.lanceidx.dev.workload.Table;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Spark over some source. It calls only what is binary compatible in Spark 3.5 and 4. */
public final class SparkEngine implements Engine {
  private final SparkSession spark;
  private final BiFunction<SparkSession, Table, Dataset<Row>> source;
  private final Residence residence;
  private final AtomicLong tasks = new AtomicLong();

  SparkEngine(
      Map<String, String> settings,
      Residence residence,
      BiFunction<SparkSession, Table, Dataset<Row>> source) {
    this.spark = LocalSpark.start(settings);
    this.residence = residence;
    this.source = source;
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskEnd(SparkListenerTaskEnd task) {
                tasks.incrementAndGet();
              }
            });
  }

  /** A row's values as text. */
  public static List<String> cells(Row row) {
    return IntStream.range(0, row.length())
        .mapToObj(
            i ->
                row.get(i) instanceof byte[] bytes
                    ? HexFormat.of().formatHex(bytes)
                    : Objects.toString(row.get(i), "NULL"))
        .toList();
  }

  @Override
  public void open(Table table) {
    source.apply(spark, table).createOrReplaceTempView(table.name());
    if (residence == Residence.MEMORY) {
      spark.sql("CACHE TABLE " + table.name());
    }
  }

  @Override
  public Execution collect(String sql) {
    long start = System.nanoTime();
    Dataset<Row> query = spark.sql(sql);
    query.queryExecution().executedPlan();
    double planMillis = Execution.millisSince(start);
    List<Row> rows = query.collectAsList();
    double millis = Execution.millisSince(start);
    return new Execution(rows.stream().map(SparkEngine::cells).toList(), millis, planMillis);
  }

  @Override
  public Execution drain(String sql) {
    long start = System.nanoTime();
    spark.sql(sql).write().format("noop").mode("append").save();
    return new Execution(List.of(), Execution.millisSince(start), 0);
  }

  @Override
  public String route(String sql) {
    return Route.of(spark.sql(sql));
  }

  @Override
  public long tasks() {
    try {
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new IllegalStateException("Spark did not deliver its task events.", e);
    }
    return tasks.get();
  }

  @Override
  public void close() {
    spark.stop();
  }
}
