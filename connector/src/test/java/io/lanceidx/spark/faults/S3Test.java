package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.logging.log4j.Level;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads through a real S3 server. Every read names its keys, its region and the endpoint. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("slow")
class S3Test {
  private static S3Server server;

  private final Twin table = Tables.sample();

  @BeforeAll
  static void start() throws Exception {
    server = new S3Server();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @AfterEach
  void restoreSession() {
    TestSpark.restoreActiveSession();
  }

  @Test
  void answersFromIndexesAndDeletionVectorsAndThenFromTheCache() throws IOException {
    Dataset<Row> remote = load(server.options(), server.upload(table.lance()));

    List<String> cold = server.requestsOf(() -> assertAggregates(remote));
    List<String> warm = server.requestsOf(() -> assertAggregates(remote));

    assertThat(cold)
        .anyMatch(request -> request.contains("/_indices/"))
        .anyMatch(request -> request.contains("/_deletions/"))
        .noneMatch(request -> request.contains("/data/"));
    assertThat(warm).isNotEmpty().allMatch(request -> request.contains("_versions"));
  }

  @Test
  void readsRowsByScanAndById() {
    Dataset<Row> remote = load(server.options(), server.upload(table.lance()));

    assertSame(remote, rows -> rows.where("id % 100 = 0"));
    assertSame(remote, rows -> rows.where("tag = 't1' AND n = 7"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"py038_stable_updated_optimized", "db12_deleted_appended"})
  void readsOtherHistories(String name) {
    Dataset<Row> remote = load(server.options(), server.upload(TestTables.lance(name)));

    assertThat(Rows.sorted(remote.where("amount > 50").groupBy("country").count().collectAsList()))
        .isEqualTo(
            Rows.sorted(
                Twin.of(name)
                    .rows()
                    .where("amount > 50")
                    .groupBy("country")
                    .count()
                    .collectAsList()));
  }

  @Test
  void takesSessionSettings() {
    SparkSession session = TestSpark.newActiveSession();
    server.options().forEach((name, value) -> session.conf().set("spark.lance_idx." + name, value));

    assertReadsWith(session, "s3://");
  }

  @Test
  void takesAnS3aPathWithHadoopsKeys() {
    SparkSession session = TestSpark.newActiveSession();
    session.conf().set("fs.s3a.access.key", S3Server.ACCESS_KEY);
    session.conf().set("fs.s3a.secret.key", S3Server.SECRET_KEY);
    session.conf().set("fs.s3a.endpoint.region", S3Server.REGION);
    session.conf().set("fs.s3a.endpoint", server.endpoint());

    assertReadsWith(session, "s3a://");
  }

  @ParameterizedTest
  @MethodSource("io.lanceidx.spark.faults.DamagedFilesTest#indexFiles")
  void scansInPlaceOfADamagedIndex(Damage damage, String file, String index) throws IOException {
    damage.applyTo(table.lance(), file);

    try (CapturedLog log = CapturedLog.ofWarnings()) {
      assertAggregates(load(server.options(), server.upload(table.lance())));
      assertThat(log.lines())
          .singleElement()
          .asString()
          .contains("'" + index + "'", "create_index");
    }
  }

  @ParameterizedTest
  @MethodSource("io.lanceidx.spark.faults.DamagedFilesTest#deletionFiles")
  void namesADamagedDeletionFile(Damage damage, String kind) throws IOException {
    String file = damage.applyTo(table.lance(), kind).get(0).getFileName().toString();
    String path = server.upload(table.lance());

    assertThatThrownBy(() -> assertAggregates(load(server.options(), path)))
        .hasMessageContainingAll(path, file);
  }

  @Test
  void showsNoSecretInPlansLogsOrErrors() throws IOException {
    Damage.MISSING.applyTo(table.lance(), "/page_data.lance");
    String path = server.upload(table.lance());
    Map<String, String> wrong = new HashMap<>(server.options());
    wrong.put("secret_access_key", S3Server.SECRET_KEY + "-wrong");
    StringWriter shown = new StringWriter();

    try (CapturedLog ours = new CapturedLog("io.lanceidx", Level.TRACE);
        CapturedLog sparks = new CapturedLog("org.apache.spark", Level.INFO)) {
      Dataset<Row> remote = load(server.options(), path);
      for (Dataset<Row> query :
          List.of(remote.where("n = 7"), remote.groupBy().count(), remote.cube("tag").count())) {
        assertThat(query.collectAsList()).isNotEmpty();
        for (String mode : List.of("extended", "formatted", "cost")) {
          shown.append(
              query
                  .queryExecution()
                  .explainString(org.apache.spark.sql.execution.ExplainMode.fromString(mode)));
        }
      }
      catchThrowable(() -> load(wrong, path)).printStackTrace(new PrintWriter(shown));
      shown.append(ours.lines().toString()).append(sparks.lines().toString());
    }

    assertThat(shown.toString())
        .contains("BatchScan", "Can't open Lance table s3://" + path, "Index 'n_idx'")
        .doesNotContain(S3Server.SECRET_KEY, S3Server.ACCESS_KEY);
  }

  private static Dataset<Row> load(Map<String, String> options, String path) {
    return TestSpark.spark().read().format("lance-idx").options(options).load("s3://" + path);
  }

  private void assertReadsWith(SparkSession session, String scheme) {
    String uri = scheme + server.upload(table.lance());
    SparkSession.setActiveSession(session);
    try {
      // Checked before any request: a client without these would look for them in the cloud.
      assertThat(Options.of(Map.of("path", uri)).location().storageOptions())
          .containsAllEntriesOf(server.options());
      assertAggregates(session.read().format("lance-idx").load(uri));
    } finally {
      SparkSession.setActiveSession(TestSpark.spark());
    }
  }

  private void assertAggregates(Dataset<Row> remote) {
    assertSame(remote, rows -> rows.where("n > 20").groupBy("tag").count());
  }

  private void assertSame(Dataset<Row> remote, UnaryOperator<Dataset<Row>> query) {
    assertThat(Rows.sorted(query.apply(remote).collectAsList()))
        .isEqualTo(Rows.sorted(query.apply(table.rows()).collectAsList()));
  }

  @Test
  void readsAStoredColumnOnceAndThenOnlyFindsTheVersion() throws IOException {
    Dataset<Row> remote = load(server.options(), server.upload(table.lance()));
    UnaryOperator<Dataset<Row>> sum = rows -> rows.groupBy("tag").sum("id");

    assertThat(server.requestsOf(() -> assertSame(remote, sum)))
        .anyMatch(request -> request.contains("/data/"));
    assertThat(server.requestsOf(() -> assertSame(remote, sum)))
        .hasSizeBetween(1, 2)
        .allMatch(request -> request.contains("_versions"));
  }

  /** Each time that Lance opens a table, it reads the manifest. */
  @Test
  void aLoadAndAQueryOpenTheTableOnce() throws Exception {
    try (RefusingS3 proxy = new RefusingS3(server)) {
      Dataset<Row> rows =
          TestSpark.spark()
              .read()
              .format("lance-idx")
              .options(proxy.options())
              .option("use_scalar_index", "false")
              .load("s3://" + server.upload(Twin.of("py038_deleted").lance()));

      assertThat(rows.where("paid").groupBy("country").count().collectAsList()).isNotEmpty();
      assertThat(proxy.requests())
          .anyMatch(request -> request.contains("/data/"))
          .filteredOn(request -> request.matches("(?s)get \\S+\\.manifest .*object_store.*"))
          .hasSize(1);
    }
  }
}
