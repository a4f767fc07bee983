package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.assertHolds;
import static io.lanceidx.spark.write.Saves.save;

import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that an earlier release wrote: 300 rows, four indexes, then 50 more rows. */
class ReleasedTablesTest {
  private static final String ROWS =
      """
      SELECT id, IF(id %% 11 = 0, NULL, 'k' || id %% 7) AS kind, INT(id * 37 %% 1000) AS amount,
        array('t' || id %% 3) AS tags, id / 8 AS ratio, CAST(id / 4 AS DECIMAL(20, 2)) AS price,
        date_add(DATE'2026-01-01', INT(id %% 40)) AS day, timestamp_seconds(id * 1000) AS at,
        named_struct('lang', 'l' || id %% 2, 'size', id) AS meta %s
      FROM range(%d, %d, 1, 1)
      """;

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void opensWholeUsesItsIndexesAndTakesAnAppend(String format) {
    Path table = PackedTables.unpack("/released-2ef86d6.zip", "format_" + format + ".lance");
    String map = format.equals("2.2") ? ", map('k', id) AS extra" : "";
    Twin twin = Twin.of(table, ROWS.formatted(map, 0, 350));
    assertHolds(table, twin.rows());
    twin.assertQuery(
            "SELECT kind, SUM(amount) FROM t WHERE meta.lang = 'l1' AND array_contains(tags, 't2') GROUP BY kind")
        .matchesPlainSpark()
        .takesRoutes(0, 4, 2);

    save(spark().sql(ROWS.formatted(map, 350, 360)), "append", table);
    assertHolds(table, spark().sql(ROWS.formatted(map, 0, 360)));
  }
}
