package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that fail, are killed, are cancelled or run side by side. Spark runs them in this JVM. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@Tag("slow")
class TaskFaultsTest {
  /** Raise it for a soak test: {@code -Dlanceidx.leakQueries=10000}. */
  private static final int LEAK_QUERIES = Integer.getInteger("lanceidx.leakQueries", 150);

  private static final AtomicInteger CALLS = new AtomicInteger();

  private final Twin table = Tables.sample();

  @ParameterizedTest
  @ValueSource(strings = {"fails", "is killed"})
  void aRetriedTaskCountsNothingTwice(String fate) {
    CALLS.set(0);
    // The appended fragment is scanned, after the indexed ones have been counted.
    new TableBuilder(table.lance()).append(5, 5, row -> new Object[] {-1, "t1", -1});
    Column stumbles =
        test(
            n -> {
              TaskContext task = TaskContext.get();
              if (n < 0 && task.attemptNumber() == 0) {
                CALLS.incrementAndGet();
                if (fate.equals("is killed")) {
                  TestSpark.spark()
                      .sparkContext()
                      .killTaskAttempt(task.taskAttemptId(), true, fate);
                  Thread.sleep(Long.MAX_VALUE);
                }
                throw new IllegalStateException(fate);
              }
              return true;
            });

    table
        .with("aggregate_pushdown", "partial")
        .assertQuery(fate, rows -> rows.where(stumbles).groupBy().count())
        .pushesAggregate()
        .returns(table.rows().count() + 5);
    assertThat(CALLS.get()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"bitmap", "btree"})
  void aCancelledQueryStopsAtItsNextKey(String index) throws Exception {
    int keys = 1000;
    TableBuilder wide = indexed(index, keys);
    CALLS.set(0);
    Column counted = test(n -> CALLS.incrementAndGet() > 1 || cancelOwnStage());

    assertThatThrownBy(() -> TestSpark.load(wide.path()).where(counted).count())
        .hasMessageContaining("cancelled");
    awaitIdle();
    assertThat(CALLS.get()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bitmap", "btree"})
  void aUdfDoesNotFailOnAKeyThatOnlyDeletedRowsHold(String index) {
    TableBuilder numbers = indexed(index, 5).delete("n = 0");

    Twin.of(numbers.path(), "SELECT CAST(id AS INT) n FROM range(1, 5)")
        .assertQuery(index, rows -> rows.where(test(n -> 4 / n > 1)).groupBy().count())
        .matchesPlainSpark()
        .usesIndex();
  }

  @Test
  void sixteenConcurrentQueriesAgree() throws Exception {
    UnaryOperator<Dataset<Row>> query =
        rows -> rows.where("n > 20 AND id % 3 = 0").groupBy("tag").sum("n");
    Callable<List<String>> run = () -> Rows.sorted(query.apply(table.load()).collectAsList());
    List<String> expected = Rows.sorted(query.apply(table.rows()).collectAsList());
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try {
      for (Future<List<String>> answer : threads.invokeAll(Collections.nCopies(16, run))) {
        assertThat(answer.get()).isEqualTo(expected);
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void queriesLeaveNoMemoryFilesOrThreadsBehind() throws Exception {
    Path process = Path.of("/proc/self");
    assumeTrue(Files.exists(process), "Handles and native threads are counted through /proc.");
    // With no cache, every query opens the index files.
    Dataset<Row> rows = table.with("cache_size", "0").load();
    runMixedQueries(rows, 10);
    long memory = LanceRuntime.allocator().getAllocatedMemory();
    long files = entries(process.resolve("fd"));
    long threads = nativeThreads(process);

    runMixedQueries(rows, LEAK_QUERIES);

    assertThat(LanceRuntime.allocator().getAllocatedMemory()).isEqualTo(memory);
    // Pools grow and shrink by a few; a leak in any one kind of query would add 30.
    assertThat(entries(process.resolve("fd"))).isLessThan(files + 10);
    assertThat(nativeThreads(process)).isLessThan(threads + 20);
  }

  private static void runMixedQueries(Dataset<Row> rows, int queries) throws InterruptedException {
    // Not deterministic, and so applied by Spark while the reader is open.
    Column fails =
        udf((UDF1<Integer, Boolean>) n -> 1 / Math.min(n, 0) > 0, DataTypes.BooleanType)
            .asNondeterministic()
            .apply(col("n"));
    Column cancels = test(n -> cancelOwnStage());
    for (int done = 0; done < queries; done += 5) {
      assertThat(rows.where("tag = 't1' AND n > 5").count()).isPositive();
      assertThat(rows.where("tag = 't1' AND n = 7").collectAsList()).isNotEmpty();
      assertThat(rows.takeAsList(3)).hasSize(3);
      assertThatThrownBy(() -> rows.where(fails).count()).hasStackTraceContaining("Arithmetic");
      assertThatThrownBy(() -> rows.selectExpr("id AS n").where(cancels).count())
          .hasMessageContaining("cancelled");
    }
    awaitIdle();
  }

  /** The numbers from 0. */
  private static TableBuilder indexed(String index, int rows) {
    TableBuilder table =
        TableBuilder.create(column("n", TableBuilder.INT))
            .append(rows, rows, row -> new Object[] {row});
    return index.equals("bitmap") ? table.bitmap("n") : table.btree("n");
  }

  private static Column test(UDF1<Integer, Boolean> test) {
    return udf(test, DataTypes.BooleanType).apply(col("n"));
  }

  /** Returns once the task has been told to stop, which it is then up to the reader to notice. */
  private static boolean cancelOwnStage() throws InterruptedException {
    TaskContext task = TaskContext.get();
    if (!task.isInterrupted()) {
      TestSpark.spark().sparkContext().cancelStage(task.stageId());
    }
    while (!task.isInterrupted()) {
      Thread.sleep(1);
    }
    return true;
  }

  private static void awaitIdle() throws InterruptedException {
    while (Arrays.stream(TestSpark.spark().sparkContext().statusTracker().getExecutorInfos())
            .anyMatch(executor -> executor.numRunningTasks() > 0)
        || Thread.getAllStackTraces().keySet().stream()
            .anyMatch(
                thread ->
                    thread.getName().startsWith("Executor task launch worker for task")
                        && thread.getState() == Thread.State.RUNNABLE)) {
      Thread.sleep(10);
    }
  }

  /** Lance's are among them. The connector starts none, and Spark's pools grow as they like. */
  private static long nativeThreads(Path process) throws IOException {
    return entries(process.resolve("task")) - ManagementFactory.getThreadMXBean().getThreadCount();
  }

  private static long entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.count();
    }
  }
}
