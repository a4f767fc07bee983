package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.assertHolds;
import static io.lanceidx.spark.write.Saves.save;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What earlier releases wrote. {@code tables.md} describes it. */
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
    Path table = TestTables.unpack("released-2ef86d6.zip", "format_" + format + ".lance");
    String map = format.equals("2.2") ? ", map('k', id) AS extra" : "";
    Twin twin = Twin.of(table, ROWS.formatted(map, 0, 350));
    assertHolds(table, twin.rows());
    twin.assertQuery(
            "SELECT kind, SUM(amount) FROM t WHERE meta.lang = 'l1' AND array_contains(tags, 't2') GROUP BY kind")
        .matchesPlainSpark()
        .takesRoutes(0, 4, 2);

    assertThat(
            Lake.rows(new LanceIndexes(spark()).verifyIndexes(table.toString()).select("status")))
        .containsExactly("ok", "ok", "ok", "ok");
    save(spark().sql(ROWS.formatted(map, 350, 360)), "append", table);
    assertHolds(table, spark().sql(ROWS.formatted(map, 0, 360)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"events", "team.events"})
  void opensACatalogWholeAndProvesItsSegmentsWithOneRefresh(String name) {
    Path root = TestTables.unpack("released-50803eb.zip", "");
    Lake lake = Lake.of(root, Map.of("root", root.toString()));
    List<String> ids = lake.rows("SELECT id FROM range(350) WHERE id >= 200 OR id % 5 > 0");

    assertThat(lake.rows("SHOW TABLES IN team")).containsExactly("team events false");
    assertThat(lake.spark().table(name).collectAsList()).hasSize(310);
    assertThat(lake.rows("SELECT id FROM " + name)).isEqualTo(ids);
    assertThat(lake.rows("SELECT * FROM " + name + " VERSION AS OF 'first'")).hasSize(300);
    assertThat(Lake.rows(lake.upkeep().refreshIndexes(name).select("action")))
        .containsOnly("unchanged");
    assertThat(
            Lake.rows(
                lake.upkeep()
                    .describeIndexes(name)
                    .selectExpr("usable", "contains(ifnull(hint, ''), 'verify_indexes')")))
        .hasSize(3)
        .containsOnly("true false");
    assertThat(Lake.rows(lake.upkeep().verifyIndexes(name).select("status"))).containsOnly("ok");
  }
}
