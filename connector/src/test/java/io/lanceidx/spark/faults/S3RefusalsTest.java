package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A request that the store refuses says nothing about the file. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("slow")
class S3RefusalsTest {
  private static S3Server server;

  private RefusingS3 proxy;

  @BeforeAll
  static void start() throws Exception {
    server = new S3Server();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void startProxy() throws IOException {
    proxy = new RefusingS3(server);
  }

  @AfterEach
  void stopProxy() throws IOException {
    proxy.close();
  }

  /**
   * A pattern for each client: lance-idx checks a file with the AWS SDK, and Lance then reads it.
   */
  @ParameterizedTest
  @CsvSource({
    "403, /_indices/.*aws-sdk-java",
    "503, /_indices/.*aws-sdk-java",
    "403, /_indices/.*object_store",
    "503, /_indices/.*object_store",
    "503, ^get \\S*/page_data.*object_store",
    "403, \\.manifest.*aws-sdk-java",
    "503, \\.manifest.*aws-sdk-java"
  })
  void aRefusedReadCostsOneScan(int status, String requests) {
    assertRefusalPasses(
        Tables.sample(),
        rows -> rows.where("n > 20").groupBy("tag").count(),
        status,
        requests,
        LanceIndexes::refreshIndexes);
  }

  @Test
  void lanceIsAskedForDeletionsThatCannotBeReadDirectly() {
    Twin table = Tables.sample();
    String uri = "s3://" + server.upload(table.lance());
    proxy.refuse(
        503, request -> request.contains("/_deletions/") && request.contains("aws-sdk-java"));

    assertThat(load(uri).where("n > 20").count()).isEqualTo(table.rows().where("n > 20").count());
    assertThat(proxy.stopRefusing()).isPositive();
  }

  /** Lance keeps a remap of over 200 kB in a file. */
  @Test
  void soDoesARefusedReadOfARemapFile() {
    int rows = 2_000_000;
    Path path =
        TableBuilder.create(column("n", TableBuilder.INT))
            .append(rows, rows / 2, row -> new Object[] {row % 4})
            .bitmap("n")
            .delete("n = 0")
            .compactDeferringRemap(rows)
            .path();
    Twin table =
        Twin.of(path, "SELECT CAST(id % 4 AS INT) n FROM range(" + rows + ") WHERE id % 4 > 0");

    new LanceIndexes(spark()).verifyIndexes(path.toString());
    // With a receipt, a refresh has no need of the remap.
    assertRefusalPasses(
        table,
        all -> all.groupBy("n").count(),
        503,
        "details.binpb.*aws-sdk-java",
        LanceIndexes::verifyIndexes);
    assertRefusalPasses(
        table, all -> all.groupBy("n").count(), 403, "details.binpb", LanceIndexes::refreshIndexes);
  }

  private void assertRefusalPasses(
      Twin table,
      UnaryOperator<Dataset<Row>> query,
      int status,
      String requests,
      BiFunction<LanceIndexes, String, Dataset<Row>> failingCall) {
    String uri = "s3://" + server.upload(table.lance());
    List<String> expected = Rows.sorted(query.apply(table.rows()).collectAsList());
    LanceIndexes upkeep = new LanceIndexes(spark(), proxy.options());
    proxy.refuse(status, Pattern.compile(requests, Pattern.DOTALL).asPredicate());

    try (CapturedLog log = CapturedLog.ofWarnings()) {
      Dataset<Row> refused = query.apply(load(uri));
      assertThat(Rows.sorted(refused.collectAsList())).isEqualTo(expected);
      assertThat(log.lines().toString()).contains(String.valueOf(status));
      assertThat(log.lines() + refused.queryExecution().executedPlan().toString())
          .doesNotContain("damaged", "create_index");
    }
    assertThatThrownBy(() -> failingCall.apply(upkeep, uri).collectAsList())
        .hasMessageContaining(String.valueOf(status))
        .hasMessageNotContaining("damaged");
    assertThat(proxy.requests()).allMatch(request -> request.matches("(?s)(get|head) .*"));
    assertThat(proxy.stopRefusing()).isPositive();

    TestSpark.awaitIdle(); // The failed refresh may have left a task that still reads the column.
    int before = proxy.requests().size();
    assertThat(Rows.sorted(query.apply(load(uri)).collectAsList())).isEqualTo(expected);
    assertThat(proxy.requests().stream().skip(before))
        .isNotEmpty()
        .noneMatch(request -> request.contains("/data/"));
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 503})
  void aManifestThatLanceCannotReadIsAnErrorAndNotAMissingTable(int status) {
    Twin table = Tables.sample();
    String uri = "s3://" + server.upload(table.lance());
    proxy.refuse(status, request -> request.contains(".manifest"));

    assertThatThrownBy(() -> load(uri))
        .hasMessageContainingAll("Can't open Lance table " + uri, String.valueOf(status));

    proxy.stopRefusing();
    assertThat(load(uri).count()).isEqualTo(table.rows().count());
  }

  /** Taking a refused manifest for one that was cleaned up would hide the replaced file. */
  @Test
  void aRefusedOlderManifestDoesNotHideWrongKeys() {
    String uri = "s3://" + server.upload(TestTables.faultyLance("py038_data_file_replaced"));
    proxy.refuse(403, request -> request.contains("/2.manifest"));
    assertThat(load(uri).selectExpr("SUM(score)").first().getLong(0)).isEqualTo(356957);

    assertThat(proxy.stopRefusing()).isPositive();
    assertThat(load(uri).selectExpr("SUM(score)").first().getLong(0)).isEqualTo(356957);
  }

  @Test
  void twoEndpointsShareNoCacheEntry() throws IOException {
    String uri = "s3://" + server.upload(Tables.sample().lance());
    try (RefusingS3 other = new RefusingS3(server)) {
      List<Set<String>> reads = new ArrayList<>();
      for (RefusingS3 store : List.of(proxy, other)) {
        load(store, uri).where("n > 20").groupBy("tag").count().collectAsList();
        reads.add(
            store.requests().stream()
                .map(
                    request ->
                        request
                            .lines()
                            .filter(line -> line.matches("(get|head|range:) .*"))
                            .toList()
                            .toString())
                .collect(Collectors.toSet()));
      }

      assertThat(reads.get(1))
          .isEqualTo(reads.get(0))
          .anyMatch(read -> read.contains("/_indices/"))
          .anyMatch(read -> read.contains("/_deletions/"));
    }
  }

  private Dataset<Row> load(String uri) {
    return load(proxy, uri);
  }

  private static Dataset<Row> load(RefusingS3 store, String uri) {
    return spark()
        .read()
        .format("lance-idx")
        .options(store.options())
        .option("cost_based", "false")
        .load(uri);
  }
}
