package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways to name a table, a version and an option; and what a mistake in one gets. */
class LoadingTest {
  /** Version 2 has one row and the tag "first", and version 3 has three. */
  private static final Path TABLE =
      TableBuilder.create(column("Big X", INT))
          .appendValues(1)
          .tag("first")
          .appendValues(2, 3)
          .path();

  private final SparkSession spark = TestSpark.newActiveSession();

  private DataFrameReader read() {
    return spark.read().format("lance-idx");
  }

  private long count(String from) {
    return spark.sql("SELECT COUNT(*) FROM " + from).first().getLong(0);
  }

  @AfterEach
  void restoreSession() {
    TestSpark.restoreActiveSession();
  }

  @Test
  void takesPathsAsPeopleTypeThem() {
    Path odd =
        TestTables.copy(
            TestTables.lance("py038_deleted"), TestTables.newPath("données 表+%41.lance"));
    long expected = Twin.of("py038_deleted").rows().where("country = 'US'").count();
    for (String path :
        List.of(
            odd.toString(),
            odd + "/",
            "file:" + odd,
            "file://" + odd,
            odd.toUri().toString(),
            Path.of("").toAbsolutePath().relativize(odd).toString())) {
      assertThat(read().load(path).where("country = 'US'").count()).as(path).isEqualTo(expected);
    }
  }

  @Test
  void followsSparksCaseRules() {
    assertThat(read().option("VERSION", "2").load(TABLE.toString()).where("`big x` = 1").count())
        .isOne();
    spark.conf().set("spark.sql.caseSensitive", "true");
    assertThatThrownBy(() -> read().load(TABLE.toString()).where("`big x` = 1"))
        .hasMessageContaining("big x");
  }

  @Test
  void travelsInTime() {
    String table = "`lance-idx`.`" + TABLE + "`";
    assertThat(count(table)).isEqualTo(3);
    assertThat(count(table + " VERSION AS OF 2")).isOne();
    assertThat(count(table + " VERSION AS OF 'first'")).isOne();
    Instant second =
        Engine.ofJvm().snapshots().history(TableLocation.of(TABLE)).get(1).committedAt();
    assertThat(count(table + " TIMESTAMP AS OF '" + second + "'")).isOne();
    assertThat(read().option("tag", "first").load(TABLE.toString()).count()).isOne();
    assertThat(spark.read().option("version", "2").table(table).count()).isOne();
    assertThatThrownBy(() -> count(table + " TIMESTAMP AS OF '2001-01-01'"))
        .hasMessageContaining("no version as old as");
  }

  @Test
  void isNamedInUsingClauses() {
    spark.sql(
        "CREATE TEMPORARY VIEW old USING `lance-idx` OPTIONS (path '" + TABLE + "', version 2)");
    assertThat(count("old")).isOne();

    Assumptions.assumeFalse(spark.version().startsWith("3."), "Spark 3 keeps no V2 tables.");
    spark.sql("CREATE TABLE kept USING `lance-idx` LOCATION '" + TABLE + "'");
    assertThat(count("kept WHERE `Big X` > 1")).isEqualTo(2);
    spark.sql("DROP TABLE kept");
    assertThat(TABLE.resolve("data")).isNotEmptyDirectory();
  }

  @Test
  void takesDefaultsFromTheSession() {
    spark.sql("SET spark.lance_idx.version = 2");
    assertThat(read().load(TABLE.toString()).count()).isOne();
    assertThat(read().option("version", "3").load(TABLE.toString()).count()).isEqualTo(3);
    spark.sql("RESET spark.lance_idx.version");

    Twin table = new Twin(TestTables.lance("py038_clean"), spark.range(1).toDF(), Map.of());
    String sql = "SELECT COUNT(DISTINCT country) FROM t";
    spark.conf().set("spark.lance-idx.aggregate_pushdown", "OFF");
    table.assertQuery(sql).leavesAggregateToSpark();
    table.with("aggregate_pushdown", "auto").assertQuery(sql).pushesAggregate();
  }

  @Test
  void namesWhatIsNoTable(@TempDir Path folder) {
    assertThatThrownBy(() -> read().load(folder + "/none.lance"))
        .hasMessage("No Lance table at " + folder + "/none.lance: the path does not exist.");
    assertThatThrownBy(() -> read().load(folder.toString()))
        .hasMessage("No Lance table at " + folder + ": there is no manifest under _versions.");
    String file = TestTables.parquet("py038_clean").toString();
    assertThatThrownBy(() -> read().load(file))
        .isInstanceOf(LanceIdxException.class)
        .hasMessageContaining(file);
    assertThatThrownBy(() -> read().load()).hasMessageContaining("needs the path");
  }

  @ParameterizedTest
  @CsvSource({
    "version, 99, no version 99",
    "version, 0, no version 0",
    "version, latest, 'must be a version number, not ''latest'''",
    "tag, nope, tag 'nope'",
    "versionAsOf, 1, Use 'version' or 'tag'",
    "aggregate_pushdown, yes, 'one of auto, partial, complete, off, not ''yes'''",
    "use_scalar_index, 0, use_scalar_index",
    "verify_indexes, maybe, verify_indexes",
    "batch_size, 0, batch_size",
    "cache_size, lots, cache_size"
  })
  void namesABadOption(String option, String value, String message) {
    assertThatThrownBy(() -> read().option(option, value).load(TABLE.toString()))
        .hasMessageContaining(message);
  }
}
