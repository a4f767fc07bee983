package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Options that were meant for Delta, Iceberg or lance-spark, or were mistyped. */
class ForeignOptionsTest {
  /** Version 2 has one row, and version 3 has three. */
  private static final Path SHARED =
      TableBuilder.create(column("n", TableBuilder.INT)).appendValues(1).appendValues(2, 3).path();

  private final SparkSession spark = TestSpark.newActiveSession();
  private final String path = TestTables.copy(SHARED).toString();
  private final String name = "`lance-idx`.`" + path + "`";

  @AfterEach
  void restoreSession() {
    TestSpark.restoreActiveSession();
  }

  private DataFrameReader read() {
    return spark.read().format("lance-idx");
  }

  private DataFrameWriter<Row> write(String mode) {
    return spark.sql("SELECT 9 n").write().format("lance-idx").mode(mode);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "versionAsOf",
        "timestampAsOf",
        "snapshot-id",
        "as-of-timestamp",
        "as.of.instant",
        "ref",
        "readChangeFeed",
        "startingVersion",
        "endingTimestamp",
        "start-snapshot-id",
        "end-snapshot-id",
        "stream-from-timestamp",
        "replace_where",
        "replaceUsing",
        "partitionOverwriteMode",
        "overwrite-mode",
        "txn_app_id",
        "isolation-level",
        "validate-from-snapshot-id",
        "scan-task-set-id",
        "pathGlobFilter",
        "modifiedAfter",
        "nearest",
        "fullTextQuery",
        "writeMode",
        "verison",
        "vesion",
        "versions",
        "version_id",
        "tags",
        "tga",
        "tag_name",
        "brnach",
        "branchName"
      })
  void refusesAnOptionWhoseLossWouldChangeTheRows(String option) {
    List<ThrowingCallable> uses =
        List.of(
            () -> read().option(option, "1").load(path),
            () -> read().schema("n INT").option(option, "1").load(path),
            () -> write("overwrite").option(option, "1").save(path),
            () -> write("append").option(option, "1").save(path));

    assertThat(uses)
        .allSatisfy(
            use ->
                assertThatThrownBy(use)
                    .hasMessageContaining("no option '" + option.toLowerCase(Locale.ROOT) + "'"));
    assertThat(Path.of(path, "_versions").toFile().list())
        .hasSameSizeAs(SHARED.resolve("_versions").toFile().list());
  }

  @Test
  void refusesThemOnANamedTableAndInTheSession() {
    assertThatThrownBy(() -> spark.read().option("verison", "2").table(name).collectAsList())
        .hasMessageContaining("Did you mean 'version'?");
    spark.conf().set("spark.lance_idx.verison", "2");
    assertThatThrownBy(() -> read().load(path)).hasMessageContaining("Did you mean 'version'?");
  }

  @Test
  void takesTheTimeTravelThatSparkItselfApplies() {
    Assumptions.assumeFalse(spark.version().startsWith("3."), "Spark 3 does not apply these.");

    assertThat(spark.read().option("versionAsOf", "2").table(name).count()).isOne();
    assertThat(spark.read().option("timestampAsOf", "2999-01-01").table(name).count()).isEqualTo(3);
  }

  @Test
  void takesValuesThatAskForWhatHappensAnyway() {
    write("overwrite")
        .option("partitionOverwriteMode", "STATIC")
        .option("isolation-level", "none")
        .save(path);

    assertThat(read().option("readChangeFeed", "false").load(path).count()).isOne();
  }

  @Test
  void takesLanceSparksWriteOptions() {
    assertThatThrownBy(() -> write("overwrite").option("write_mode", "append").save(path))
        .hasMessageContainingAll("write_mode", "mode(...)");
    write("append").option("write_mode", "APPEND").save(path);
    assertThat(read().load(path).count()).isEqualTo(4);

    Path created = TestTables.newPath("t.lance");
    spark
        .range(0, 6, 1, 1)
        .write()
        .format("lance-idx")
        .option("write_mode", "create")
        .option("max_row_per_file", 2)
        .save(created.toString());
    assertThat(created.resolve("data").toFile().list()).hasSize(3);
  }

  @Test
  void warnsOnceOfOtherUnknownOptions() {
    try (CapturedLog log = CapturedLog.ofWarnings()) {
      Map<String, String> options =
          Map.of("pushDownFilters", "true", "use_large_var_types", "true");
      write("append").options(options).save(path);

      assertThat(read().options(options).load(path).count()).isEqualTo(4);
      assertThat(log.lines())
          .singleElement()
          .asString()
          .contains("pushdownfilters", "use_large_var_types");
    }
  }

  @Test
  void saysNothingOfStorageOptionsOrOfWhatSparkPasses() {
    DataFrameReader reader = read();
    for (String option :
        List.of(
            "region",
            "aws_region",
            "storage.endpoint",
            "session_token",
            "token",
            "timeout",
            "allow_http",
            "disable_tagging",
            "aws_sse_kms_key_id",
            "account_name",
            "account_key",
            "sas_token",
            "tenant_id",
            "azure_storage_use_emulator",
            "use_azure_cli",
            "google_service_account",
            "service_account_key")) {
      reader.option(option, "unused by a local table");
    }
    try (CapturedLog log = CapturedLog.ofWarnings()) {
      assertThat(reader.load(path).count()).isEqualTo(3);
      if (!spark.version().startsWith("3.")) {
        spark.sql(
            "CREATE TABLE foreign_options USING `lance-idx` OPTIONS (version 2) COMMENT 'c' LOCATION '%s'"
                .formatted(path));
        try {
          assertThat(spark.table("foreign_options").count()).isOne();
        } finally {
          spark.sql("DROP TABLE foreign_options");
        }
      }
      assertThat(log.lines()).isEmpty();
    }
  }
}
