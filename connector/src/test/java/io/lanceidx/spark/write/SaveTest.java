package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.assertHolds;
import static io.lanceidx.spark.write.Saves.assertSameRows;
import static io.lanceidx.spark.write.Saves.ids;
import static io.lanceidx.spark.write.Saves.latest;
import static io.lanceidx.spark.write.Saves.newTable;
import static io.lanceidx.spark.write.Saves.save;
import static io.lanceidx.spark.write.Saves.writer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Save modes, failures and races: a save is one commit or none. */
class SaveTest {
  private final Path table = newTable();

  @ParameterizedTest
  @ValueSource(strings = {"default", "append", "overwrite", "ignore"})
  void everyModeMakesAMissingTableInOneVersion(String mode) {
    save(ids(0, 100), mode, table);
    assertHolds(table, ids(0, 100));
    assertThat(latest(table).table().version()).isEqualTo(1);
    assertThat(latest(table).fragments()).hasSize(2);
  }

  @Test
  void modesDifferOnATableThatExists() {
    save(ids(0, 10), "default", table);
    assertThatThrownBy(() -> save(ids(10, 20), "default", table))
        .hasMessageContaining("already exists");
    save(ids(10, 20), "ignore", table);
    save(ids(10, 30), "append", table);
    assertHolds(table, ids(0, 30));
    assertThat(latest(table).table().version()).isEqualTo(2);
  }

  @Test
  void overwritesATableThatItReadsWithOtherColumns() {
    String[] other = {"b AS a", "named_struct('x', a) AS s", "a AS b", "id"};
    Dataset<Row> first = ids(0, 50).selectExpr("id", "id * 2 AS a", "id * 3 AS b");
    save(first, "default", table);
    save(load(table).selectExpr(other), "overwrite", table);
    save(load(table), "append", table);
    assertHolds(table, first.union(first).selectExpr(other));
    assertSameRows(
        spark().read().format("lance-idx").option("version", 1).load(table.toString()), first);
  }

  @Test
  void anEmptyDataFrameMakesOrEmptiesATableAndAppendsNothing() {
    save(ids(0, 0), "default", table);
    assertHolds(table, ids(0, 0));
    save(ids(0, 1), "append", table);
    save(ids(0, 0), "append", table);
    assertThat(latest(table).table().version()).isEqualTo(2);
    save(ids(0, 0), "overwrite", table);
    assertHolds(table, ids(0, 0));
  }

  @Test
  void aFailedJobChangesNothing() {
    Dataset<Row> failing = ids(0, 40_000).where("id < 39999 OR raise_error('last row') IS NULL");
    assertThatThrownBy(() -> save(failing, "default", table)).hasStackTraceContaining("last row");
    save(ids(0, 10), "default", table);
    assertThatThrownBy(() -> save(failing, "overwrite", table)).hasStackTraceContaining("last row");
    assertHolds(table, ids(0, 10));
    assertThat(latest(table).table().version()).isEqualTo(1);
  }

  @Test
  void aRetriedTaskDoublesNothing() {
    FilterFunction<Row> failsOnce =
        row -> {
          if (row.getLong(0) == 39_999 && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("first attempt");
          }
          return true;
        };
    writer(ids(0, 40_000).filter(failsOnce))
        .option("max_rows_per_file", 5000)
        .save(table.toString());
    assertHolds(table, ids(0, 40_000));
    assertThat(latest(table).fragments()).hasSize(8);
  }

  @Test
  void concurrentAppendsAllLandEvenWhereNoTableWas() throws Exception {
    assertThat(race(writer -> save(ids(10L * writer, 10L * writer + 10), "append", table)))
        .isEmpty();
    assertHolds(table, ids(0, 60));
  }

  @Test
  void manyConcurrentAppendsEachLandOnce() throws Exception {
    save(ids(0, 0), "default", table);
    IntConsumer appendFour =
        writer -> {
          for (long id = 4L * writer; id < 4L * writer + 4; id++) {
            save(ids(id, id + 1), "append", table);
          }
        };
    assertThat(race(appendFour)).isEmpty();
    assertHolds(table, ids(0, 24));
    assertThat(latest(table).table().version()).isEqualTo(25);
  }

  @Test
  void oneOfConcurrentCreatesWins() throws Exception {
    assertThat(race(writer -> save(ids(0, 10), "default", table)))
        .hasSize(5)
        .allMatch(message -> message.contains("already exists"));
    assertThat(latest(table).table().version()).isEqualTo(1);
    assertThat(table.resolve("data").toFile().list()).as("the winner's files").hasSize(2);
  }

  /** On an empty table no overwrite removes a fragment, so Lance sees no conflict between them. */
  @Test
  void concurrentOverwritesLeaveTheRowsOfOne() throws Exception {
    save(ids(0, 0), "default", table);
    String overwrite = "INSERT OVERWRITE `lance-idx`.`%s` SELECT %d FROM range(0, 1, 1, 1)";
    assertThat(race(writer -> spark().sql(overwrite.formatted(table, writer)))).isEmpty();
    assertThat(load(table).collectAsList()).hasSize(1);
  }

  @Test
  void refusesWhatALanceTableDoesNotHave() {
    save(ids(0, 1), "default", table);
    DataFrameWriter<Row> partitioned = writer(ids(0, 1)).partitionBy("id");
    assertThatThrownBy(() -> partitioned.save(table.toString()))
        .hasMessageContaining("no partition columns");
    DataFrameWriter<Row> past = writer(ids(0, 1)).mode("append").option("version", 1);
    assertThatThrownBy(() -> past.save(table.toString())).hasMessageContaining("latest version");
    DataFrameWriter<Row> future = writer(ids(0, 1)).option("file_format_version", "9");
    assertThatThrownBy(() -> future.save(table.toString()))
        .hasMessageContaining("'file_format_version' must be");
  }

  @Test
  void reportsAPathThatCannotBeWritten() throws IOException {
    Files.createDirectories(table);
    Files.writeString(table.resolve("data"), "in the way");
    assertThatThrownBy(() -> save(ids(0, 200_000), "default", table))
        .hasMessageContaining("Can't write to Lance table " + table);
  }

  /** Starts six writers at once, and returns the messages of those that fail. */
  private static List<String> race(IntConsumer write) throws InterruptedException {
    List<String> failures = new CopyOnWriteArrayList<>();
    List<Thread> writers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      int number = i;
      Thread writer = new Thread(() -> write.accept(number));
      writer.setUncaughtExceptionHandler((thread, error) -> failures.add(error.toString()));
      writers.add(writer);
    }
    writers.forEach(Thread::start);
    for (Thread writer : writers) {
      writer.join();
    }
    return failures;
  }

  @Test
  @Timeout(60)
  void endsAnObservation() throws InterruptedException {
    Observation rows = new Observation("rows");
    spark()
        .range(7)
        .observe(rows, org.apache.spark.sql.functions.expr("COUNT(*) AS n"))
        .write()
        .format("lance-idx")
        .save(TestTables.newPath("t.lance").toString());
    assertThat(rows.getAsJava()).containsEntry("n", 7L);
  }
}
