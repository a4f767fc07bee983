package io.lanceidx.spark.faults;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.ChildJvm;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.testing.TestSpark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.SparkSession;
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

/** What reaches the store when options, {@code fs.s3a} settings and variables all have a say. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("slow")
class S3SettingsTest {
  private static S3Server server;

  private final SparkSession session = TestSpark.newActiveSession();
  private final String uri = "s3://bucket/" + UUID.randomUUID() + ".lance";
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
    TestSpark.restoreActiveSession();
  }

  /** The child JVM. Its arguments are a table's URI, and then options as name=value. */
  static final class WriteIndexAndRead {
    public static void main(String[] arguments) {
      String table = arguments[0];
      Map<String, String> options = new HashMap<>();
      Arrays.stream(arguments)
          .skip(1)
          .map(pair -> pair.split("=", 2))
          .forEach(pair -> options.put(pair[0], pair[1]));
      spark().range(100).write().format("lance-idx").options(options).save(table);
      new LanceIndexes(spark(), options).createIndex(table, "id").collectAsList();
      System.out.println(
          "rows: "
              + spark()
                  .read()
                  .format("lance-idx")
                  .options(options)
                  .load(table)
                  .where("id < 7")
                  .count());
      spark().stop();
    }
  }

  @Test
  void optionsWinOverEveryVariable() throws Exception {
    try (RefusingS3 decoy = new RefusingS3(server)) {
      List<String> arguments = new ArrayList<>(List.of(uri));
      proxy.options().forEach((name, value) -> arguments.add(name + "=" + value));
      Map<String, String> variables =
          Map.of(
              "AWS_ENDPOINT", decoy.endpoint(),
              "AWS_ENDPOINT_URL", decoy.endpoint(),
              "AWS_ENDPOINT_URL_S3", decoy.endpoint(),
              "AWS_ACCESS_KEY_ID", "decoy-key",
              "AWS_SECRET_ACCESS_KEY", "decoy-secret",
              "AWS_SESSION_TOKEN", "decoy-token",
              "AWS_REGION", "decoy-region",
              "AWS_DEFAULT_REGION", "decoy-region");

      ChildJvm child = ChildJvm.run(WriteIndexAndRead.class, variables, arguments);

      assertThat(decoy.requests()).isEmpty();
      assertThat(child.output()).contains("rows: 7");
      assertThat(proxy.requests()).isNotEmpty().noneMatch(request -> request.contains("decoy"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "encryption.algorithm, AES256, x-amz-server-side-encryption: aes256",
    "server-side-encryption-algorithm, SSE-KMS, x-amz-server-side-encryption: aws:kms",
    "bucket.bucket.encryption.algorithm, SSE-KMS, x-amz-server-side-encryption-aws-kms-key-id: my-key"
  })
  void everyObjectIsWrittenWithHadoopsEncryption(String setting, String algorithm, String header) {
    session.conf().set("fs.s3a." + setting, algorithm);
    session.conf().set("fs.s3a.encryption.key", "my-key");

    write().save(uri);
    write().mode("append").save(uri);
    new LanceIndexes(session, proxy.options()).createIndex(uri, "id").collectAsList();

    assertThat(proxy.requests())
        .filteredOn(request -> request.startsWith("put "))
        .anyMatch(request -> request.contains("/data/"))
        .anyMatch(request -> request.contains("/_indices/"))
        .anyMatch(request -> request.contains(".manifest"))
        .allSatisfy(request -> assertThat(request).contains(header));
  }

  @Test
  void aCustomersKeyGoesWithEveryReadAndWriteOfAnObject() {
    String key = Base64.getEncoder().encodeToString(new byte[32]);
    session.conf().set("fs.s3a.encryption.algorithm", "SSE-C");
    session.conf().set("fs.s3a.encryption.key", key);

    write().save(uri);
    new LanceIndexes(session, proxy.options()).createIndex(uri, "id").collectAsList();

    assertThat(
            session
                .read()
                .format("lance-idx")
                .options(proxy.options())
                .load(uri)
                .where("id < 7")
                .count())
        .isEqualTo(7);
    assertThat(proxy.requests())
        .filteredOn(request -> request.contains(" /bucket/"))
        .anyMatch(request -> request.contains("aws-sdk-java"))
        .allSatisfy(
            request ->
                assertThat(request).contains("customer-key: " + key.toLowerCase(Locale.ROOT)));
  }

  @ParameterizedTest
  @CsvSource({"CSE-KMS, ''", "SSE-KMS, team=a"})
  void refusesToWriteWithoutTheEncryptionThatWasAskedFor(String algorithm, String context) {
    session.conf().set("fs.s3a.encryption.algorithm", algorithm);
    session.conf().set("fs.s3a.encryption.context", context);

    assertThatThrownBy(() -> write().save(uri)).hasMessageContainingAll(algorithm, "can't apply");
    assertThat(proxy.requests()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void theBucketIsInThePathAtAnIpAddress(String pathStyle) {
    session.conf().set("fs.s3a.endpoint", proxy.endpoint());
    session.conf().set("fs.s3a.path.style.access", pathStyle);
    Map<String, String> options = proxy.options();
    options.remove("endpoint");
    // Checked before any request: a client without it would ask Amazon.
    assertThat(storageOptions(options)).containsEntry("endpoint", proxy.endpoint());

    session.range(10).write().format("lance-idx").options(options).save(uri);

    assertThat(proxy.requests())
        .isNotEmpty()
        .allMatch(request -> request.matches("(?s)\\w+ /bucket[/?].*"));
  }

  /** No request is made: a bucket's own host name would need a name server. */
  @ParameterizedTest
  @CsvSource({"true, https://store.invalid, false", "false, https://bucket.store.invalid, true"})
  void pathStyleChoosesTheHost(String pathStyle, String endpoint, String virtualHost) {
    session.conf().set("fs.s3a.endpoint", "store.invalid");
    session.conf().set("fs.s3a.path.style.access", pathStyle);

    assertThat(storageOptions(Map.of()))
        .containsEntry("endpoint", endpoint)
        .containsEntry("virtual_hosted_style_request", virtualHost);
  }

  private Map<String, String> storageOptions(Map<String, String> given) {
    return Options.of(given).with(Map.of("path", uri)).location().storageOptions();
  }

  private DataFrameWriter<Long> write() {
    return session.range(10).write().format("lance-idx").options(proxy.options());
  }
}
