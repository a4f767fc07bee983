package io.lanceidx.spark.upkeep;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.lance.write.FragmentMerge;
import io.lanceidx.core.lance.write.MergeCommit;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.StorageHints;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.Rows;
import io.lanceidx.spark.testing.Twin;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compaction keeps every row, and leaves sound indexes. */
class CompactTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "py023_deleted_appended",
        "py038_stable_updated_optimized",
        "db12_stable_updated",
        "java7_deferred_remap_appended",
        "py038_updated_in_place_optimized"
      })
  void keepsTheRowsOfAnyHistory(String name) {
    Lake lake = Lake.with(TestTables.lance(name));
    boolean stable = lake.latest("t").table().stableRowIds();
    List<String> ids = lake.rows("SELECT id, _rowid FROM t");
    int fragments = lake.latest("t").fragments().size();

    lake.upkeep().compact("t");

    assertThat(lake.latest("t").fragments().size()).isLessThan(fragments);
    assertThat(lake.rows("SELECT id, _rowid FROM t").equals(ids)).isEqualTo(stable);
    assertThat(Lake.rows(lake.upkeep().verifyIndexes("t").select("status"))).containsOnly("ok");
    lake.upkeep().expireVersions("t", Instant.now());
    Twin twin = Twin.of(name).at(lake.path("t"));
    twin.assertQuery("SELECT * FROM t").matchesPlainSpark();
    twin.assertQuery("SELECT COUNT(*), COUNT(DISTINCT status) FROM t WHERE country = 'US'")
        .matchesPlainSpark()
        .usesIndex()
        .readsNoColumns();
  }

  @Test
  void refusesToStrandAZoneMapBesideStableRowIds() {
    Lake lake = Lake.with(TestTables.lance("db12_stable_updated"));
    new TableBuilder(lake.path("t")).zoneMap("id");
    assertThatThrownBy(() -> lake.upkeep().compact("t"))
        .hasMessageContaining("pointing at the rows' old places");
  }

  @Test
  void keepsEveryType() {
    Lake lake =
        Lake.with(TestTables.lance("py038_types")).run("DELETE FROM t WHERE _rowaddr % 4 = 1");
    assertThatThrownBy(() -> lake.upkeep().compact("t"))
        .hasMessageContaining("dictionary-encoded columns");
    lake.run("ALTER TABLE t DROP COLUMN dict");
    if (spark().version().startsWith("3.")) {
      assertThatThrownBy(() -> lake.upkeep().compact("t")).hasMessageContaining("float16");
      return;
    }
    List<String> before = Rows.sorted(lake.spark().table("t").collectAsList());
    assertThat(lake.upkeep().compact("t").first().getLong(2)).isEqualTo(before.size());
    assertThat(Rows.sorted(lake.spark().table("t").collectAsList())).isEqualTo(before);
    assertThat(Lake.rows(lake.upkeep().verifyIndexes("t").select("status")))
        .doesNotContain("stale", "damaged");
  }

  @Test
  void keepsBlobsAndJson() throws Exception {
    Lake lake = Lake.create();
    lake.spark()
        .sql(
            "SELECT binary(repeat('x', int(id) + 1)) AS b, concat('{\"k\":', id, '}') AS j FROM range(0, 4, 1, 2)")
        .withMetadata("b", new MetadataBuilder().putString(StorageHints.BLOB, "true").build())
        .withMetadata(
            "j", new MetadataBuilder().putString(StorageHints.EXTENSION, StorageHints.JSON).build())
        .writeTo("t")
        .create();
    assertThat(Lake.rows(lake.upkeep().compact("t"))).containsExactly("2 1 4 null");
    assertThat(lake.latest("t").table().schema().fields().get(0).type())
        .isEqualTo(ColumnType.Scalar.BLOB);
    assertThat(lake.rows("SELECT string(b), j FROM t"))
        .containsExactly("x {\"k\":0}", "xx {\"k\":1}", "xxx {\"k\":2}", "xxxx {\"k\":3}");
  }

  /**
   * Each fragment is harmless. Together they have a run of NULL lists that Lance's own rewrite
   * spoils.
   */
  @Test
  void keepsAListColumnWithALongRunOfNulls() {
    String rows =
        "SELECT id, IF(id IN (0, 1, 199999), array(id, 1), NULL) AS l, named_struct('a', id) AS s FROM range(0, 200000, 1, 20)";
    Lake lake = Lake.create().run("CREATE TABLE t AS " + rows);
    assertThat(lake.upkeep().compact("t").first().getInt(0)).isEqualTo(20);
    Twin.of(lake.path("t"), rows)
        .assertQuery("SELECT SUM(hash(id, l, s)), COUNT(l) FROM t")
        .matchesPlainSpark();
  }

  @Test
  void leavesOutAMergeWhoseRowsAnotherWriterHasDeleted() {
    Lake lake = Lake.create().run("CREATE TABLE t AS SELECT * FROM range(0, 8, 1, 8)");
    Snapshot base = lake.latest("t");
    List<MergeCommit.Merged> written =
        FragmentMerge.plan(base, 4).stream()
            .map(merge -> new MergeCommit.Merged(merge, merge.write(base.table(), () -> {})))
            .toList();
    lake.run("DELETE FROM t WHERE id = 1");
    assertThat(new MergeCommit(base.table(), written).run()).containsExactly(written.get(1));
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("0", "2", "3", "4", "5", "6", "7");
  }
}
