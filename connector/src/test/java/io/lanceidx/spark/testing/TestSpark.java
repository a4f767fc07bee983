package io.lanceidx.spark.testing;

import io.lanceidx.core.testing.TestTables;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The one Spark that all tests share. Change settings only in a {@link #newSession}. */
public final class TestSpark {
  private static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2,2]")
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.sql.ansi.enabled", "true")
          // With these, sessions share generated code. CI's spark-submit jobs run with the
          // defaults.
          .config("spark.sql.artifact.isolation.enabled", "false")
          .config("spark.sql.codegen.cache.maxEntries", "5000")
          // Parquet is the reference, and its own filters differ from Spark's on NaN and -0.0.
          .config("spark.sql.parquet.filterPushdown", "false")
          // Spark 4's defaults. With its own, 3.5 refuses the twins' early dates.
          .config("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED")
          .config("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
          .config("spark.sql.parquet.int96RebaseModeInRead", "CORRECTED")
          .config("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED")
          .config("spark.sql.warehouse.dir", TestTables.newPath("warehouse").toString())
          .getOrCreate();

  private TestSpark() {}

  public static SparkSession spark() {
    return SPARK;
  }

  /** A session with settings and views of its own. */
  public static SparkSession newSession() {
    return SPARK.newSession();
  }

  /** The same, for settings that load() reads: Spark 3.5 shows it only the active session's. */
  public static SparkSession newActiveSession() {
    SparkSession session = newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  /** Undoes {@link #newActiveSession}. */
  public static void restoreActiveSession() {
    SparkSession.setActiveSession(SPARK);
  }

  public static Dataset<Row> load(Path table) {
    return SPARK.read().format("lance-idx").load(table.toString());
  }

  /** Returns once no task runs. A job fails as soon as one task does, while the others go on. */
  public static void awaitIdle() {
    TaskSchedulerImpl scheduler = (TaskSchedulerImpl) SPARK.sparkContext().taskScheduler();
    while (scheduler.runningTasksByExecutors().values().exists(tasks -> (Integer) tasks > 0)) {
      LockSupport.parkNanos(10_000_000);
    }
  }
}
