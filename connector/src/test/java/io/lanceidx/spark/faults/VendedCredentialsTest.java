package io.lanceidx.spark.faults;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lanceidx.spark.testing.Lake;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tables on S3 that only a catalog service's credentials open. The store refuses them once they
 * have expired.
 */
@Tag("slow")
class VendedCredentialsTest {
  private static final int LIFE_MILLIS = 3000;

  private static S3Server store;
  private RefusingS3 door;
  private RestService service;

  @BeforeAll
  static void startStore() throws Exception {
    store = S3Server.inMemory();
  }

  @AfterAll
  static void stopStore() {
    store.close();
  }

  @BeforeEach
  void startService() throws IOException {
    door = new RefusingS3(store);
    door.refuse(403, request -> expiryIn(request) < System.currentTimeMillis());
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "root",
                "s3://bucket/" + UUID.randomUUID(),
                "storage.allow_http",
                "true",
                "vend_input_storage_options",
                "true",
                "vend_input_storage_options_refresh_interval_millis",
                String.valueOf(LIFE_MILLIS)));
    door.options().forEach((name, value) -> settings.put("storage." + name, value));
    service = new RestService(settings);
    service.vendSessionTokens();
  }

  @AfterEach
  void stopService() throws IOException {
    service.close();
    door.close();
  }

  /** The service itself has keys that last. */
  private static long expiryIn(String request) {
    Matcher token = RestService.SESSION_TOKEN.matcher(request);
    return token.find() ? Long.parseLong(token.group(1)) : Long.MAX_VALUE;
  }

  /** The user's own keys would be refused, and keep every client from looking for others. */
  private Lake lake(String... signIn) {
    return service.lake(
        Stream.concat(
                Stream.of(signIn),
                Stream.of(
                    "storage.aws_access_key_id",
                    "own",
                    "storage.aws_secret_access_key",
                    "own-secret",
                    "storage.region",
                    S3Server.REGION,
                    "storage.endpoint",
                    door.endpoint()))
            .toArray(String[]::new));
  }

  private static void outlastCredentials() {
    long end = System.currentTimeMillis() + LIFE_MILLIS + 200;
    while (System.currentTimeMillis() < end) {
      LockSupport.parkNanos(50_000_000);
    }
  }

  @Test
  void bothClientsRenewThemDuringAJob() {
    Lake lake = lake("auth_token", RestService.TOKEN);
    lake.spark()
        .udf()
        .register(
            "late",
            (UDF1<Long, Long>)
                id -> {
                  if (id == 100_000) {
                    outlastCredentials();
                  }
                  return id;
                },
            DataTypes.LongType);
    lake.run(
        "CREATE TABLE t AS SELECT late(id) AS id, id % 4 AS c FROM range(0, 200000, 1, 1)",
        "CREATE INDEX i ON t (c)", "DELETE FROM t WHERE id < 4");

    Dataset<Row> loaded = lake.spark().read().option("aggregate_pushdown", "partial").table("t");
    assertThat(loaded.agg(org.apache.spark.sql.functions.max("id")).first().getLong(0))
        .isEqualTo(199_999);
    outlastCredentials();
    Dataset<Row> counts = loaded.where(col("c").gt(1)).groupBy("c").count();
    assertThat(Lake.rows(counts)).containsExactly("2 49999", "3 49999");
    assertThat(counts.queryExecution().executedPlan().toString()).contains("index=1, scan=0");
    assertThat(loaded.where("id = 7").first().getLong(1)).isEqualTo(3);

    lake.upkeep().compact("t");
    assertThat(Lake.rows(lake.upkeep().verifyIndexes("t")))
        .singleElement()
        .asString()
        .startsWith("i c bitmap ok");
    assertThat(door.stopRefusing()).isZero();
    for (String client : List.of("aws-sdk-java", "object_store")) {
      assertThat(
              door.requests().stream()
                  .filter(request -> request.contains(client))
                  .map(VendedCredentialsTest::expiryIn)
                  .distinct())
          .as(client)
          .hasSizeGreaterThan(2);
    }
  }

  @Test
  void anExpiredSignInFailsClearlyAndShowsNoSecret() {
    Lake lake =
        lake("headers.Authorization", "Bearer " + RestService.TOKEN, "headers.X-Own", "5ec7e7")
            .run("CREATE TABLE t AS SELECT 1 AS x");
    Dataset<Row> loaded = lake.spark().table("t");
    for (String statement :
        List.of(
            "SET",
            "DESCRIBE EXTENDED t",
            "SHOW CREATE TABLE t",
            "EXPLAIN EXTENDED SELECT SUM(x) FROM t",
            "EXPLAIN EXTENDED INSERT INTO t VALUES (2)")) {
      assertThat(lake.rows(statement).toString())
          .as(statement)
          .doesNotContain("5ec7e7", S3Server.SECRET_KEY);
    }

    service.fail(
        path ->
            new RestService.Fault(
                401,
                "{\"code\":16,\"error\":\"Bearer %s has expired\"}".formatted(RestService.TOKEN)));
    outlastCredentials();
    assertThat(catchThrowable(loaded::collectAsList))
        .hasMessageContainingAll("catalog service", "has expired")
        .hasMessageNotContaining("5ec7e7");
  }

  @Test
  void oneUsersCacheServesNoOther() {
    Lake first =
        lake("auth_token", RestService.TOKEN)
            .run("CREATE TABLE t AS SELECT id % 4 AS c FROM range(100)", "CREATE INDEX i ON t (c)");
    Function<Lake, Long> indexRequests =
        lake -> {
          int before = door.requests().size();
          assertThat(lake.rows("SELECT COUNT(*) FROM t WHERE c = 1")).containsExactly("25");
          return door.requests().stream()
              .skip(before)
              .filter(request -> request.contains("/_indices/"))
              .count();
        };
    assertThat(indexRequests.apply(first)).isPositive();
    assertThat(indexRequests.apply(first)).as("with newer credentials").isZero();
    assertThat(indexRequests.apply(lake("api_key", RestService.API_KEY))).isPositive();
  }
}
