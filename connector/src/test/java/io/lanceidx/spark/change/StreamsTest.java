package io.lanceidx.spark.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each batch of a stream, and each write with txnAppId and txnVersion, lands once. */
class StreamsTest {
  private final Lake lake = Lake.create();
  private final Path input = TestTables.newPath("input");
  private final Path checkpoint = TestTables.newPath("checkpoint");

  private void arrive(String line) throws IOException {
    Files.writeString(Files.createDirectories(input).resolve(line), line);
  }

  private Dataset<Row> lines() {
    return lake.spark().readStream().text(input.toString());
  }

  private DataStreamWriter<Row> writer(Dataset<Row> rows) {
    return rows.writeStream()
        .format("lance-idx")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow());
  }

  private void run(DataStreamWriter<Row> stream, String way) throws Exception {
    (way.equals("path") ? stream.start(lake.path("t").toString()) : stream.toTable("t"))
        .awaitTermination();
  }

  /** As if the driver had died between the table's commit and the checkpoint's. */
  private void forgetBatch(int batch) throws IOException {
    Files.delete(checkpoint.resolve("commits/" + batch));
    Files.deleteIfExists(checkpoint.resolve("commits/." + batch + ".crc"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"path", "name"})
  void aReplayedBatchLandsOnceEvenAfterExpiry(String way) throws Exception {
    arrive("a");
    run(writer(lines()), way);
    forgetBatch(0);
    arrive("b");
    run(writer(lines()), way);
    assertThat(lake.operations("t")).containsExactly("create", "append");

    forgetBatch(1);
    lake.upkeep().compact("t");
    lake.upkeep().expireVersions("t", Instant.now());
    arrive("c");
    run(writer(lines()), way);
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("a", "b", "c");
  }

  @Test
  void theCompleteModeReplacesTheRows() throws Exception {
    for (String line : List.of("a", "b")) {
      arrive(line);
      run(writer(lines().groupBy().count()).outputMode("complete"), "name");
    }
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"path", "name"})
  void aRefusedStreamLeavesNoTable(String way) throws Exception {
    arrive("a");
    assertThatThrownBy(() -> run(writer(lines()).outputMode("update"), way))
        .hasMessageContaining("MERGE in foreachBatch");
    assertThatThrownBy(() -> run(writer(lines()).partitionBy("value"), "name"))
        .hasMessageContaining("no partition columns");
    assertThatThrownBy(() -> run(writer(lines()).option("replaceWhere", "true"), way))
        .hasMessageContaining("takes none of the options");
    assertThatThrownBy(() -> run(writer(lines().selectExpr("INTERVAL 1 YEAR AS y")), way))
        .hasMessageContaining("is not written");
    assertThat(lake.rows("SHOW TABLES")).isEmpty();
    assertThat(lake.path("t")).doesNotExist();
  }

  @Test
  void aTableIsNoSource() {
    lake.run("CREATE TABLE t (id INT)");
    assertThatThrownBy(() -> lake.spark().readStream().table("t"))
        .hasMessageContaining("with a Lance tool");
    assertThatThrownBy(
            () -> lake.spark().readStream().format("lance-idx").load(lake.path("t").toString()))
        .hasMessageContaining("with a Lance tool");
  }

  private DataFrameWriter<Long> batch(String writer, int number) {
    return lake.spark()
        .range(number, number + 1, 1, 1)
        .write()
        .format("lance-idx")
        .mode("append")
        .option("txnAppId", writer)
        .option("txnVersion", number);
  }

  @Test
  void aNumberedWriteLandsOnceWhoeverCleansUp() {
    batch("a", 1).saveAsTable("t");
    batch("a", 1).save(lake.path("t").toString());
    batch("a", 2).insertInto("t");
    batch("b", 1).saveAsTable("t");
    new TableBuilder(lake.path("t")).cleanUp();
    batch("a", 2).insertInto("t");
    batch("a", 0).mode("overwrite").insertInto("t");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("1", "1", "2");
    assertThatThrownBy(() -> batch("a", 3).option("txnVersion", "x").insertInto("t"))
        .hasMessageContaining("Give both");
  }
}
