package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.Twin;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A zone map lets a scan skip rows, but only where it is sound. */
class ZoneMapsTest {
  private static final String ROWS =
      "SELECT CAST(id AS INT) AS id, IF(id = 700, double('NaN'), IF(id = 100, NULL, CAST(id AS DOUBLE))) AS x FROM range(1000)";

  private final TableBuilder table =
      TableBuilder.create(column("id", TableBuilder.INT), column("x", TableBuilder.DOUBLE))
          .append(
              1000,
              250,
              id -> new Object[] {id, id == 100 ? null : id == 700 ? Double.NaN : (double) id});

  @Test
  void skipsFragmentsAndZonesThatCannotMatch() {
    table.zoneMap("id", "x").delete("id % 10 = 1");
    Twin twin = Twin.of(table.path(), ROWS + " WHERE id % 10 <> 1");

    twin.assertQuery("SELECT * FROM t WHERE id BETWEEN 300 AND 320")
        .matchesPlainSpark()
        .takesRoutes(0, 0, 1)
        .explains("ZoneMaps: 950 rows skipped");
    twin.assertQuery("SELECT SUM(id) FROM t WHERE x > 990 OR x IS NULL")
        .matchesPlainSpark()
        .explains("ZoneMaps: 850 rows skipped");
    twin.assertQuery("SELECT COUNT(*), MAX(x) FROM t WHERE id < 0")
        .matchesPlainSpark()
        .takesRoutes(0, 0, 0);
  }

  @Test
  void readsAMapThatAnotherWriterBuilt() {
    Twin.of("py038_zonemap")
        .assertQuery("SELECT note FROM t WHERE id < 5")
        .matchesPlainSpark()
        .explains("ZoneMaps");
  }

  @Test
  void doesNotTrustZonesThatLeaveOutDeletedRows() {
    table.delete("id % 250 < 30").zoneMap("id");

    QueryAssert query =
        Twin.of(table.path(), ROWS + " WHERE id % 250 >= 30")
            .assertQuery("SELECT * FROM t WHERE id BETWEEN 70 AND 85")
            .matchesPlainSpark();
    assertThat(query.plan()).doesNotContain("ZoneMaps");
  }

  @Test
  void doesNotTrustAMapOfAColumnThatWasRewritten() {
    table.zoneMap("x").update("id", "x", List.<Object[]>of(new Object[] {5, 5000.0}));

    Twin.of(table.path(), ROWS).assertQuery("SELECT id FROM t WHERE x = 5000").returns(5);
  }
}
