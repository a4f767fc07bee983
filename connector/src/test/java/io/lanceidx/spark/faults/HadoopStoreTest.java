package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A store that is neither local nor S3, as GCS and Azure are. Lance reads the local disk through
 * its object store code under the scheme {@code file-object-store}.
 */
class HadoopStoreTest {
  private static final String SCHEME = "file-object-store";

  /** Hadoop's local file system under that scheme. */
  public static final class LocalStore extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create(SCHEME + ":///");
    }
  }

  private final SparkSession session = TestSpark.newActiveSession();
  private final Twin table = Tables.sample();

  @AfterEach
  void restoreSession() {
    TestSpark.restoreActiveSession();
  }

  private void installFileSystem() {
    session.conf().set("fs." + SCHEME + ".impl", LocalStore.class.getName());
    // Hadoop would keep it for the whole JVM, and so for the tests that must do without it.
    session.conf().set("fs." + SCHEME + ".impl.disable.cache", "true");
  }

  private Dataset<Row> load(Path path) {
    return session
        .read()
        .format("lance-idx")
        .option("cost_based", "false")
        .load(SCHEME + "://" + path);
  }

  private void assertAggregates(Path path) {
    UnaryOperator<Dataset<Row>> query = rows -> rows.where("n > 20").groupBy("tag").count();
    assertThat(Rows.sorted(query.apply(load(path)).collectAsList()))
        .isEqualTo(Rows.sorted(query.apply(table.rows()).collectAsList()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void answersFromIndexesWithOrWithoutAFileSystem(boolean installed) {
    if (installed) {
      installFileSystem();
    }
    try (CapturedLog log = CapturedLog.ofWarnings()) {
      assertAggregates(TestTables.withoutData(table.lance()));
      assertThat(log.lines()).isEmpty();
    }
  }

  @Test
  void readsAPathWithEscapes() {
    installFileSystem();
    Path path = TestTables.copy(table.lance(), TestTables.newPath("a b.lance"));
    TestTables.delete(path.resolve("data"));

    assertAggregates(path);
    assertAggregates(path.resolveSibling("a%20b.lance"));
  }

  @ParameterizedTest
  @EnumSource
  void aFileSystemLetsIndexFilesBeChecked(Damage damage) throws IOException {
    installFileSystem();
    damage.applyTo(table.lance(), "/bitmap_page_lookup.lance");

    try (CapturedLog log = CapturedLog.ofWarnings()) {
      assertAggregates(table.lance());
      assertThat(log.lines()).singleElement().asString().contains("'tag_idx'", "create_index");
    }
  }

  @Test
  void aFileSystemShowsAReplacedDataFileEvenAfterAReadWithoutIt() {
    Path replaced = TestTables.faultyLance("py038_data_file_replaced");
    assertThat(load(replaced).where("score >= 0").count()).isPositive();

    installFileSystem();

    assertThat(load(replaced).selectExpr("SUM(score)").first().getLong(0)).isEqualTo(356957);
  }

  @Test
  void aRewriteInPlaceShowsWithoutOne() {
    assertThat(
            load(TestTables.faultyLance("py023_in_place"))
                .selectExpr("SUM(score)")
                .first()
                .getLong(0))
        .isEqualTo(174136);
  }
}
