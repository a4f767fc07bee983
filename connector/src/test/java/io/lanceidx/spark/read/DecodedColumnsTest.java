package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.STRING;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.StorageHints;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stored column is read once, and stays right as its table changes. */
class DecodedColumnsTest {
  private static final String SQL = "SELECT s, SUM(x), COUNT(*) FROM t GROUP BY s";

  private final TableBuilder table =
      TableBuilder.create(
              column("id", INT), column("x", INT), column("y", INT), column("s", STRING))
          .append(1000, 250, DecodedColumnsTest::row);

  private static Object[] row(int id) {
    return new Object[] {id, id * 3, -id, "s" + id % 4};
  }

  @Test
  void readsOnlyTheNewFragmentAfterAnAppendAndNothingAfterADelete() {
    assertThat(rowsScanned(twin("id * 3", "id < 1000"))).isEqualTo(2 * 1000);
    assertThat(rowsScanned(twin("id * 3", "id < 1000"))).isZero();

    table.append(10, 10, id -> row(1000 + id));
    assertThat(rowsScanned(twin("id * 3", "true"))).isEqualTo(2 * 10);

    table.delete("id % 7 = 0");
    assertThat(rowsScanned(twin("id * 3", "id % 7 <> 0"))).isZero();
  }

  @Test
  void readsAgainForAVersionThatHasMoreRows() {
    long whole = version();
    table.delete("id % 7 = 0");
    rowsScanned(twin("id * 3", "id < 1000 AND id % 7 <> 0"));

    assertThat(rowsScanned(twin("id * 3", "id < 1000").with("version", String.valueOf(whole))))
        .isPositive();
  }

  @Test
  void followsAColumnThroughARename() {
    rowsScanned(twin("id * 3", "id < 1000"));
    table.rename("x", "old").rename("y", "x");

    assertThat(rowsScanned(twin("-id", "id < 1000"))).isEqualTo(1000);
  }

  /**
   * With this many deleted rows, a fragment is read straight from its data file, which has the old
   * names.
   */
  @Test
  void tellsSwappedColumnsApartInAFragmentWithManyDeletions() {
    table.delete("id % 9 < 4 AND id < 1000");
    rowsScanned(twin("id * 3", "id < 1000 AND id % 9 >= 4"));

    table.rename("x", "old").rename("y", "x").rename("old", "y");
    rowsScanned(twin("-id", "id < 1000 AND id % 9 >= 4"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void findsAScalarBehindNestedColumnsInAFragmentWithManyDeletions(String format) {
    String rows =
        "SELECT id, named_struct('a', id + 1, 'b', array(id + 2)) AS st, id + 3 AS p, array(array(id + 4)) AS l, id + 5 AS q,"
            + " array(float(id), 1F) AS v, id + 6 AS r, string(id) AS s FROM range(0, 1000, 1, 1)";
    Path path = TestTables.newPath("nested.lance");
    TestSpark.spark()
        .sql(rows)
        .withMetadata("v", new MetadataBuilder().putLong(StorageHints.FIXED_SIZE, 2).build())
        .write()
        .format("lance-idx")
        .option("file_format_version", format)
        .save(path.toString());
    new TableBuilder(path).delete("id % 3 = 0");

    Twin twin = Twin.of(path, rows + " WHERE id % 3 > 0");
    twin.assertQuery("SELECT s, r, q, p FROM t").matchesPlainSpark();
    twin.assertQuery("SELECT SUM(p), SUM(q), SUM(r), MAX(s) FROM t")
        .matchesPlainSpark()
        .pushesAggregate();
  }

  @Test
  void seesAnUpdateInPlace() {
    rowsScanned(twin("id * 3", "id < 1000"));
    table.update("id", "x", List.<Object[]>of(new Object[] {5, 1_000_000}));

    assertThat(rowsScanned(twin("IF(id = 5, 1000000, id * 3)", "id < 1000"))).isPositive();
  }

  @Test
  void keepsTheEntriesOfOneSessionWhenAnotherAsksForASmallCache() {
    rowsScanned(twin("id * 3", "id < 1000"));
    twin("id * 3", "id < 1000")
        .with("cache_size", "1k")
        .assertQuery("SELECT COUNT(DISTINCT s) FROM t")
        .returns(4L);

    assertThat(rowsScanned(twin("id * 3", "id < 1000"))).isZero();
  }

  private long version() {
    AtomicLong version = new AtomicLong();
    table.change(dataset -> version.set(dataset.version()));
    return version.get();
  }

  private static long rowsScanned(Twin twin) {
    return twin.assertQuery(SQL).matchesPlainSpark().pushesAggregate().metric(Counter.ROWS_SCANNED);
  }

  private Twin twin(String x, String live) {
    return Twin.of(
        table.path(),
        "SELECT CAST(%s AS INT) AS x, concat('s', id %% 4) AS s FROM range(1010) WHERE %s"
            .formatted(x, live));
  }
}
