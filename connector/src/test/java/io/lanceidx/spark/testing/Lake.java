package io.lanceidx.spark.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.SparkPlan;

/** A session with the catalog {@code lake} as its current one, on a folder of its own. */
public record Lake(SparkSession spark, Path root) {
  public static Lake create() {
    Path root = TestTables.newPath("a lake");
    return of(root, Map.of("root", root.toString()));
  }

  /** {@code root} is where the tables of a catalog with these settings lie on this machine. */
  public static Lake of(Path root, Map<String, String> settings) {
    SparkSession spark = TestSpark.newSession();
    spark.conf().set("spark.sql.catalog.lake", "io.lanceidx.spark.LanceIdxCatalog");
    settings.forEach((name, value) -> spark.conf().set("spark.sql.catalog.lake." + name, value));
    spark.sql("USE lake");
    return new Lake(spark, root);
  }

  /** With a copy of another tool's table, as {@code t}. */
  public static Lake with(Path table) {
    Lake lake = create();
    lake.root.toFile().mkdirs();
    TestTables.copy(table, lake.path("t"));
    return lake;
  }

  public Path path(String table) {
    return root.resolve(table + ".lance");
  }

  public Lake run(String... statements) {
    Arrays.stream(statements).forEach(spark::sql);
    return this;
  }

  /** Each row's values with spaces between them, sorted. */
  public List<String> rows(String sql) {
    return rows(spark.sql(sql));
  }

  public static List<String> rows(Dataset<Row> result) {
    return result.collectAsList().stream().map(row -> row.mkString(" ")).sorted().toList();
  }

  public LanceIndexes upkeep() {
    return new LanceIndexes(spark);
  }

  public Snapshot latest(String table) {
    return Engine.ofJvm().snapshots().latest(TableLocation.of(path(table)));
  }

  public long version(String table) {
    return latest(table).table().version();
  }

  /**
   * Plans a statement now, and so has it read the table's present version. It runs when the result
   * does.
   */
  public Runnable planned(String statement) throws ParseException {
    SparkSession.setActiveSession(spark);
    try {
      SparkPlan plan =
          spark
              .sessionState()
              .executePlan(
                  spark.sessionState().sqlParser().parsePlan(statement),
                  CommandExecutionMode.SKIP())
              .executedPlan();
      plan.metrics(); // Spark 4.3 deadlocks if a task is the first to ask for them.
      return plan::executeCollect;
    } finally {
      TestSpark.restoreActiveSession();
    }
  }

  /** What made each version, oldest first. */
  public List<String> operations(String table) {
    return upkeep().history(table).collectAsList().stream()
        .map(version -> version.getString(3))
        .toList();
  }

  /** The names of the files in a folder of a table. */
  public Set<String> files(String table, String folder) {
    return Set.of(path(table).resolve(folder).toFile().list());
  }

  /** How many rows the scans of the work's jobs have given to Spark. */
  public long rowsReadBy(Runnable work) throws TimeoutException {
    AtomicLong rows = new AtomicLong();
    SparkListener counter =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            rows.addAndGet(task.taskMetrics().inputMetrics().recordsRead());
          }
        };
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(counter);
    work.run();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(counter);
    return rows.get();
  }

  public void refuses(String statement, String why) {
    assertThatThrownBy(() -> spark.sql(statement).collectAsList())
        .as(statement)
        .hasStackTraceContaining(why);
  }
}
