package io.lanceidx.spark.faults;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
import org.lance.index.Index;

/**
 * Each change lands once, whatever the store replies and whoever else commits. The connector goes
 * through S3, and the other writer works in the server's folder while a request is held.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("slow")
class S3CommitsTest {
  private static final String INDEX_PUT = "(PUT|POST) \\S+/_indices/";

  private static S3Server server;
  private static Path sample;

  private FlakyS3 store;
  private LanceIndexes indexes;
  private String uri;
  private Path folder;
  private TableBuilder rival;

  @BeforeAll
  static void start() throws Exception {
    server = new S3Server();
    sample = TestTables.newPath("t.lance");
    rows(0, 100)
        .write()
        .format("lance-idx")
        .option("max_rows_per_file", 50)
        .save(sample.toString());
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void upload() throws IOException {
    store = new FlakyS3(server);
    indexes = new LanceIndexes(spark(), store.options());
    use(server.upload(sample));
  }

  @AfterEach
  void everyFaultWasMet() throws IOException {
    store.close();
    assertThat(store.hasFaultsLeft()).isFalse();
  }

  @Test
  void createsOnceThoughTheReplyIsLost() {
    use(uri.substring("s3://".length()) + "2");
    store.loseNextCommitReply();
    save(rows(0, 30), "errorifexists");
    assertThat(rowsByVersion()).containsExactly(30L);
  }

  @ParameterizedTest
  @CsvSource({"append, 130", "overwrite, 30"})
  void savesOnceThoughTheReplyIsLost(String mode, long rows) {
    store.loseNextCommitReply();
    save(rows(100, 130), mode);
    assertThat(rowsByVersion()).containsExactly(100L, rows);
  }

  @ParameterizedTest
  @CsvSource({"x, bitmap", "x, btree", "tags, label_list"})
  void buildsAndDropsAnIndexOnceThoughTheRepliesAreLost(String column, String type) {
    store.loseNextCommitReply();
    indexes.createIndex(uri, column, type);
    assertThat(rowsByVersion()).hasSize(2);
    assertSound(column + "_idx");

    store.loseNextCommitReply();
    indexes.dropIndex(uri, column + "_idx");
    assertThat(rowsByVersion()).hasSize(3);
    assertSound();
  }

  @ParameterizedTest
  @CsvSource({"append, 120", "overwrite, 30"})
  void savesAfterAWriterThatTookItsVersion(String mode, long rows) {
    store.before(FlakyS3.MANIFEST_PUT, () -> rival.delete("id < 10"));
    save(rows(100, 130), mode);
    assertThat(rowsByVersion()).containsExactly(100L, 90L, rows);
  }

  @Test
  void refusesAnAppendWhoseVersionWentToASchemaChange() {
    store.before(FlakyS3.MANIFEST_PUT, () -> rival.change(SchemaChange.CAST::apply));
    assertThatThrownBy(() -> save(rows(100, 130), "append"))
        .hasMessageContaining("Nothing was written");
    assertThat(rowsByVersion()).containsExactly(100L, 100L);
  }

  @Test
  void takesBackAnAppendThatLanceMovedPastASchemaChange() {
    inTheLastInstant(() -> rival.change(SchemaChange.CAST::apply));

    assertThatThrownBy(() -> save(rows(100, 130), "append"))
        .hasMessageContaining("landed as version 3, and version 4 removed them");

    assertThat(rowsByVersion()).containsExactly(100L, 100L, 130L, 100L);
    assertThat(load(folder).where("x IS NOT NULL").count()).isEqualTo(100);
  }

  @ParameterizedTest
  @CsvSource({"id = 200, 7", "id >= 200, 7", "id = 0, 6"})
  void anInsertOverwriteRemovesTheRowsThatLanceMovedItPast(String deletedNext, int rows) {
    overwritePastAnAppend(() -> rival.delete(deletedNext));
    assertThat(load(folder).collectAsList()).hasSize(rows).allMatch(row -> row.getLong(0) < 7);
  }

  @Test
  void anInsertOverwriteRemovesNothingFromATableThatWasReplacedNext() {
    overwritePastAnAppend(
        () ->
            rows(0, 50)
                .write()
                .format("lance-idx")
                .option("max_rows_per_file", 10)
                .mode("overwrite")
                .save(folder.toString()));
    assertThat(load(folder).count()).isEqualTo(50);
  }

  @Test
  void anInsertOverwriteSaysThatACompactionKeptOtherRows() {
    assertThatThrownBy(() -> overwritePastAnAppend(() -> rival.compact(1000)))
        .hasMessageContainingAll("Version 3", "has been compacted");
  }

  /** Another writer appends just before the overwrite lands, and does something else just after. */
  private void overwritePastAnAppend(Runnable next) {
    inTheLastInstant(() -> rival.append(2, 2, row -> new Object[] {200 + row, 0, List.of(0)}));
    store.before(FlakyS3.MANIFEST_PUT, () -> {});
    store.before(FlakyS3.MANIFEST_PUT, next);
    runOnTable("INSERT OVERWRITE t SELECT * FROM t WHERE id < 7");
  }

  /** A commit lists the versions twice: once for our check, and once more inside Lance. */
  private void inTheLastInstant(Runnable change) {
    store.before("(PUT|POST) \\S+/data/", () -> {});
    String listing = "GET \\S+prefix=\\S+_versions";
    store.before(listing, () -> {});
    store.before(listing, change);
  }

  @ParameterizedTest
  @CsvSource({
    "x, bitmap, x = 77, files",
    "x, btree, x = 77, files",
    "tags, label_list, 'array_contains(tags, 77)', files",
    "x, bitmap, x = 77, commit",
    "tags, label_list, 'array_contains(tags, 77)', commit"
  })
  void indexesTheValuesOfAnUpdateDuringTheBuild(
      String column, String type, String updated, String moment) {
    rival.btree("id"); // Lance updates in place only by an indexed key.
    Object value = column.equals("x") ? 77 : List.of(77);
    store.before(
        moment.equals("files") ? INDEX_PUT : FlakyS3.MANIFEST_PUT,
        () ->
            rival.update("id", column, List.of(new Object[] {3, value}, new Object[] {4, value})));

    indexes.createIndex(uri, column, type);

    assertThat(load(folder).where(updated).count()).isEqualTo(2);
    rival.change(table -> table.dropIndex("id_idx"));
    assertSound(column + "_idx");
  }

  @ParameterizedTest
  @CsvSource({"x, bitmap", "tags, label_list"})
  void buildsBesideACompaction(String column, String type) {
    store.before(INDEX_PUT, () -> rival.compact(1000));
    indexes.createIndex(uri, column, type);
    assertSound(column + "_idx");
  }

  @ParameterizedTest
  @CsvSource({"x, btree", "tags, label_list"})
  void buildsBesideAnotherBuild(String column, String type) {
    store.before(FlakyS3.MANIFEST_PUT, () -> rival.bitmap("id"));
    indexes.createIndex(uri, column, type);
    assertSound("id_idx", column + "_idx");
  }

  @ParameterizedTest
  @CsvSource({"x, btree", "tags, label_list"})
  void replacesARivalBuildOfTheSameIndex(String column, String type) {
    store.before(
        FlakyS3.MANIFEST_PUT,
        () -> new LanceIndexes(spark()).createIndex(folder.toString(), column));
    indexes.createIndex(uri, column, type);
    assertSound(column + "_idx");
  }

  @ParameterizedTest
  @CsvSource({"x, btree", "tags, label_list"})
  void leavesNoIndexOnAColumnThatWasDroppedDuringTheBuild(String column, String type) {
    store.before(INDEX_PUT, () -> rival.change(table -> table.dropColumns(List.of(column))));
    assertThatThrownBy(() -> indexes.createIndex(uri, column, type))
        .hasMessageMatching("(?s).*(Can't build index|has no column).*");
    assertSound();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "DELETE FROM t WHERE x = 0; 80", "INSERT INTO t SELECT * FROM t; 200",
            "INSERT OVERWRITE t SELECT * FROM t WHERE id < 7; 7", "TRUNCATE TABLE t; 0",
        "ALTER TABLE t ADD COLUMN n INT; 100", "ALTER TABLE t DROP COLUMN x; 100",
            "ALTER TABLE t RENAME COLUMN x TO y; 100",
            "CREATE OR REPLACE TABLE t AS SELECT 1 AS n; 1"
      })
  void runsAStatementOnceThoughTheReplyIsLost(String statement, long rows) {
    store.loseNextCommitReply();
    runOnTable(statement);
    assertThat(rowsByVersion()).containsExactly(100L, rows);
  }

  @Test
  void compactsOnceThoughTheReplyIsLost() {
    store.loseNextCommitReply();
    assertThat(Lake.rows(indexes.compact(uri))).containsExactly("2 1 100 null");
    assertThat(rowsByVersion()).containsExactly(100L, 100L);
  }

  /** The statement calls the table {@code t}. */
  private void runOnTable(String statement) {
    String name = folder.getFileName().toString().replace(".lance", "");
    catalog().run(statement.replaceAll("\\bt\\b", "`" + name + "`"));
  }

  /** On the whole bucket. */
  private Lake catalog() {
    Map<String, String> settings =
        new HashMap<>(Map.of("impl", "dir", "root", uri.substring(0, uri.lastIndexOf('/'))));
    store.options().forEach((name, value) -> settings.put("storage." + name, value));
    return Lake.of(folder.getParent(), settings);
  }

  private void use(String path) {
    uri = "s3://" + path;
    folder = server.fileOf(path);
    rival = new TableBuilder(folder);
  }

  private static Dataset<Row> rows(long first, long end) {
    return spark()
        .range(first, end, 1, 1)
        .selectExpr("id", "INT(id % 5) AS x", "array(INT(id % 3)) AS tags");
  }

  private void save(Dataset<Row> rows, String mode) {
    rows.write().format("lance-idx").options(store.options()).mode(mode).save(uri);
  }

  private List<Long> rowsByVersion() {
    return new LanceIndexes(spark())
        .history(folder.toString()).collectAsList().stream()
            .map(version -> version.<Long>getAs("rows"))
            .toList();
  }

  /** The table has just these indexes, and each lists all 100 rows rightly. */
  private void assertSound(String... names) {
    rival.change(
        table ->
            assertThat(table.getIndexes())
                .extracting(Index::name)
                .containsExactlyInAnyOrder(names));
    assertThat(new LanceIndexes(spark()).verifyIndexes(folder.toString()).collectAsList())
        .extracting(index -> index.getAs("status") + " " + index.getAs("rows_checked"))
        .hasSameSizeAs(names)
        .allMatch("ok 100"::equals);
  }
}
