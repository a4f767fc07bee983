package io.lanceidx.spark.faults;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.TestSpark;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.util.JsonProtocol;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Neither a secret nor a row reaches someone who should not have it, and no work outlives its
 * cancellation.
 */
class LeaksTest {
  private static final String SECRET = "c2VjcmV0/+hush==";

  private static S3Server server;

  @BeforeAll
  static void start() throws Exception {
    server = new S3Server();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  /** The server has one key, so the two users differ in their session tokens. */
  @Test
  void whatOneKeyHasReadServesNoOther() throws IOException {
    String uri = "s3://" + server.upload(Tables.sample().lance());
    try (RefusingS3 proxy = new RefusingS3(server)) {
      Function<String, List<Row>> asUser =
          token ->
              spark()
                  .read()
                  .format("lance-idx")
                  .options(proxy.options())
                  .option("session_token", token)
                  .load(uri)
                  .selectExpr("MAX(id)", "MAX(tag)")
                  .collectAsList();
      proxy.refuse(
          403,
          request ->
              request.contains("token: limited")
                  && request.matches("(?s)\\S+ \\S*/(data|_indices)/.*"));

      assertThat(asUser.apply("trusted")).hasSize(1);
      assertThatThrownBy(() -> asUser.apply("limited")).hasStackTraceContaining("403");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"azure_storage_access_key", "google_service_account_key"})
  void aSecretShowsInNoSettingPlanOrEvent(String option) throws Exception {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT 1 AS n");
    String options = "(%s '%s')".formatted(option, SECRET);
    List<String> statements =
        List.of(
            "SET spark.lance_idx.%s = %s".formatted(option, SECRET),
            "SET spark.sql.catalog.other.storage.%s=%s".formatted(option, SECRET),
            "CREATE TEMPORARY VIEW v USING `lance-idx` OPTIONS (path '%s', %s '%s')"
                .formatted(lake.path("t"), option, SECRET),
            "CREATE TABLE u OPTIONS " + options + " AS SELECT * FROM v",
            "CREATE TABLE w (n INT) TBLPROPERTIES " + options,
            "CREATE INDEX i ON t (n) OPTIONS " + options,
            "SET");
    List<String> shown = new CopyOnWriteArrayList<>();
    SparkListener log =
        new SparkListener() {
          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            shown.add(JsonProtocol.sparkEventToJsonString(event));
          }

          @Override
          public void onJobStart(SparkListenerJobStart job) {
            // As the event log and the UI do.
            Pattern hidden =
                Pattern.compile(spark().sparkContext().conf().get("spark.redaction.regex"));
            job.properties()
                .forEach(
                    (name, value) ->
                        shown.add(
                            hidden.matcher(name + "\n" + value).find() ? "" : name + "=" + value));
          }
        };
    spark().sparkContext().addSparkListener(log);
    try {
      for (String statement : statements) {
        // spark-sql and the Thrift server show each statement like this.
        shown.add(
            Utils.redact(lake.spark().sessionState().conf().stringRedactionPattern(), statement));
        shown.addAll(lake.rows("EXPLAIN EXTENDED " + statement));
        List<String> result = lake.rows(statement);
        shown.addAll(
            statement.startsWith("SET ") ? List.of() : result); // That only repeats what was typed.
      }
      Dataset<Row> read = lake.spark().read().option(option, SECRET).table("t");
      shown.add(read.queryExecution().toString());
      read.write().format("lance-idx").option(option, SECRET).save(lake.path("x").toString());
      read.writeTo("t").option(option, SECRET).append();
      spark().sparkContext().listenerBus().waitUntilEmpty();
    } finally {
      spark().sparkContext().removeSparkListener(log);
    }
    assertThat(shown).anyMatch(text -> text.contains("(redacted)"));
    assertThat(
            shown.stream()
                .filter(text -> text.contains("hush"))
                .map(
                    text ->
                        text.substring(
                            Math.max(0, text.indexOf("hush") - 200), text.indexOf("hush"))))
        .isEmpty();
  }

  @Test
  void everySecretThatLanceTakesIsKnown() {
    Lake lake = Lake.create();
    Stream.of(
            "access_key_id",
            "secret_access_key",
            "aws_session_token",
            "sse_customer_key_base64",
            "azure_storage_account_key",
            "azure_storage_master_key",
            "azure_storage_sas_key",
            "azure_storage_sas_token",
            "azure_client_secret",
            "access_key",
            "account_key",
            "master_key",
            "sas_key",
            "bearer_token",
            "service_account_key",
            "oss_secret_access_key",
            "hf_token")
        .forEach(option -> lake.spark().conf().set("spark.lance_idx." + option, SECRET));
    assertThat(lake.rows("SET").toString())
        .contains("spark.lance_idx.sas_key")
        .doesNotContain("hush");
  }

  @Test
  void aPasswordInAnEndpointShowsNowhere() throws IOException {
    try (RefusingS3 proxy = new RefusingS3(server)) {
      proxy.refuse(403, request -> true);
      String endpoint = proxy.endpoint().replace("://", "://user:hush@");
      Throwable failure =
          catchThrowable(
              () ->
                  spark()
                      .read()
                      .format("lance-idx")
                      .options(proxy.options())
                      .option("endpoint", endpoint)
                      .load("s3://bucket/t.lance"));

      assertThat(Utils.exceptionString(failure)).contains("403").doesNotContain("hush");
      assertThat(
              Lake.create()
                  .run("SET spark.lance_idx.endpoint = " + endpoint)
                  .rows("SET")
                  .toString())
          .doesNotContain("hush");
    }
  }

  /** The store keeps the driver's first request for an index waiting, and then the job's. */
  @Test
  @Timeout(120)
  void cancellingAJobGroupEndsWorkThatBeganOnTheDriver() throws Exception {
    try (RefusingS3 proxy = new RefusingS3(server)) {
      Dataset<Row> query =
          spark()
              .read()
              .format("lance-idx")
              .options(proxy.options())
              .load("s3://" + server.upload(Tables.sample().lance()))
              .selectExpr("SUM(id)");
      assertThat(query.queryExecution().executedPlan().toString()).contains("AnswerOnDriver");
      CompletableFuture<Boolean> released = new CompletableFuture<>();
      proxy.refuse(503, request -> request.contains("/data/") && !released.join());
      CompletableFuture<Throwable> end =
          CompletableFuture.supplyAsync(
              () -> {
                spark().sparkContext().setJobGroup("impatient", "a query", false);
                return catchThrowable(query::collectAsList);
              },
              work -> new Thread(work).start());

      try {
        while (spark().sparkContext().statusTracker().getJobIdsForGroup("impatient").length == 0) {
          Thread.sleep(20);
        }
        spark().sparkContext().cancelJobGroup("impatient");
        assertThat(end.get()).hasMessageContaining("cancelled");
      } finally {
        released.complete(true);
        TestSpark.awaitIdle();
      }
    }
  }
}
