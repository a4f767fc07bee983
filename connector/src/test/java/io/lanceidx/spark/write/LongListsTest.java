package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.newTable;
import static io.lanceidx.spark.write.Saves.save;
import static io.lanceidx.spark.write.Saves.writer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists and maps come back whole at the sizes where Lance's formats 2.1 and 2.2 spoil them. */
class LongListsTest {
  private static final String NULL_RUN = "IF(id < 200000, array(concat('t', id % 50)), NULL) AS c";
  private static final String LISTS_OF_LISTS =
      "array(array(id, id + 1, id + 2), array(-id, id * 3, id * 5, id * 7)) AS c";

  private final Path table = newTable();

  @Test
  void savesListsInTheFormatThatHasNeitherFault() {
    Dataset<Row> rows = rows(300_000, NULL_RUN, LISTS_OF_LISTS + "2");

    save(rows, "default", table);

    assertHolds(rows);
    new TableBuilder(table)
        .change(saved -> assertThat(saved.getLanceFileFormatVersion()).isEqualTo("2.0"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.1", "2.2"})
  void appendsALongRunOfNullLists(String format) {
    assertAppends(format, rows(300_000, NULL_RUN));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.1", "2.2"})
  void appendsListsOfListsThatFillSeveralPages(String format) {
    assertAppends(format, rows(200_000, LISTS_OF_LISTS));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "80000 | IF(id < 70000, map(), map('k', 'v'))",
        "80000 | IF(id % 70000 = 0, array(id % 3 = 0), array())",
        "80000 | IF(id % 20 = 0, array(id), NULL)",
        "80000 | IF(id BETWEEN 9 AND 70000, NULL, named_struct('n', id, 'l', array(id)))",
        "80000 | IF(id < 70000, array(NULL), array(array(id)))",
        "80000 | CAST(NULL AS ARRAY<STRING>)",
        "80000 | array_repeat(id % 3 = 0, INT(id % 3))",
        "5 | IF(id = 2, sequence(0L, 1500000L), array(id))",
        "5 | array(array(id), IF(id = 2, sequence(0L, 1500000L), NULL))",
        "5 | concat(array(array(id)), array_repeat(array(), IF(id = 2, 100000, 1)), array(array(id)))"
      })
  void savesAwkwardShapes(int count, String column) {
    assertSaves("2.2", rows(count, column + " AS c"));
  }

  /** Lance 7 gives wrong values for these, and no error, in the layout that is tried first. */
  @Test
  void writesAgainWhatReadsBackWrong() {
    assertSaves(
        "2.2",
        rows(
            32_768,
            "IF(id > 21084, NULL, array_repeat(IF(id % 9 = 1, NULL, id % 3 = 0), 1 + INT(id % 2))) AS a",
            everyKindOfGap("id BETWEEN 3000 AND 28000", 1) + " AS b",
            everyKindOfGap("id % 4 = 2", 10) + " AS c"));
    assertThat(table.resolve("data").toFile().list())
        .as("the last try's files")
        .hasSameSizeAs(Saves.latest(table).fragments());
  }

  @Test
  void refusesWhatReadsBackWrongInEveryLayout() {
    Dataset<Row> rows = rows(100, everyKindOfGap("id % 4 = 2", 200) + " AS c");
    assertThatThrownBy(() -> save(rows, "default", table))
        .hasMessageContainingAll("does not read column 'c' back", "Nothing was committed");
    assertThat(table).doesNotExist();
  }

  @Test
  void refusesWhatWouldAbortTheJvmWhenReadBack() {
    String sparse =
        "IF(id % 2 > 0, NULL, IF(id > 77131, array(), array(IF(id % 11 > 0, NULL, struct(IF(id % 217 > 0, NULL, array(7)) AS l)))))";
    assertThatThrownBy(() -> save(rows(100_000, sparse + " AS c"), "default", table))
        .hasMessageContaining("does not read column 'c' back");
  }

  /** NULL structs, NULL lists and empty lists, around strings of 32 bytes times the width. */
  private static String everyKindOfGap(String empty, int width) {
    return "array(IF(id %% 3 = 1, NULL, struct(IF(id %% 2 = 1, NULL, IF(%s, array(), array(repeat(md5(STRING(id)), %d)))) AS l)))"
        .formatted(empty, width);
  }

  @Test
  void readsBackColumnsWithOddNames() {
    assertSaves(
        "2.1",
        rows(
            10,
            "array(id) AS `a b`",
            "array(id) AS `É-1`",
            "array(id) AS `\"q\" 'r' [0]`",
            "named_struct('x.y', array(id)) AS `select`",
            "array(id) AS `*`"));
  }

  /** Set the system property {@code lanceidx.listSeeds} to try more. */
  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("lanceidx.listSeeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("slow")
  void savesRandomNestedColumns(long seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    RandomNesting nesting = new RandomNesting(random, 160_000);
    String column = nesting.column();
    String format = column.contains("map") || random.nextBoolean() ? "2.2" : "2.1";
    assertSaves(format, rows(nesting.rows(), column + " AS c"));
  }

  private static Dataset<Row> rows(int count, String... columns) {
    String select = "SELECT id, %s FROM range(0, %d, 1, 1)";
    return spark().sql(select.formatted(String.join(", ", columns), count));
  }

  private void assertSaves(String format, Dataset<Row> rows) {
    writer(rows).option("file_format_version", format).save(table.toString());
    assertHolds(rows);
  }

  private void assertAppends(String format, Dataset<Row> rows) {
    writer(rows.limit(0)).option("file_format_version", format).save(table.toString());
    save(rows, "append", table);
    assertHolds(rows);
  }

  /** By a scan of all rows, and by a fetch of a few, which Lance decodes in another way. */
  private void assertHolds(Dataset<Row> expected) {
    assertThat(digest(load(table))).isEqualTo(digest(expected));
    String few = "id % 9973 = 2";
    assertThat(digest(load(table).where(few))).isEqualTo(digest(expected.where(few)));
  }

  /** Of each row's bytes, since Spark's own hashes take no map, and skip NULLs. */
  private static long digest(Dataset<Row> rows) {
    return rows.queryExecution()
        .toRdd()
        .toJavaRDD()
        .aggregate(0L, (sum, row) -> sum + ((UnsafeRow) row).hashCode(), Long::sum);
  }
}
