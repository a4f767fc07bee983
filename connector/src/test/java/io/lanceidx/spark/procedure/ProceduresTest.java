package io.lanceidx.spark.procedure;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Each procedure, from SQL. */
class ProceduresTest {
  private final String table = TestTables.newPath("t.lance").toString();

  @Test
  void takesATableFromItsFirstIndexToItsLast() {
    save(10);
    assertThat(call("create_index(table => '%s', column => 'c')"))
        .containsExactly("c_idx c bitmap created about 3 distinct values in 10 rows");
    assertThat(call("create_index('%s', 'id', type => 'btree')"))
        .containsExactly("id_idx id btree created it was asked for");
    assertThat(call("drop_index(name => 'id_idx', table => '%s')"))
        .containsExactly("id_idx id btree dropped");
    save(30);
    assertThat(call("describe_indexes('%s')"))
        .singleElement()
        .asString()
        .matches("c_idx c bitmap \\d+ 3 0.25 true null 1 null");
    assertThat(call("REFRESH_INDEXES('%s')"))
        .containsExactly("c_idx c bitmap rebuilt 30 rows were not covered");
    assertThat(call("verify_indexes('%s')")).containsExactly("c_idx c bitmap ok 40 0 null");
  }

  @Test
  void historyGivesTimesThatTravelToTheirVersions() {
    save(10);
    save(5);
    Dataset<Row> history = spark().sql("CALL `lance-idx`.system.history('%s')".formatted(table));
    assertThat(history.schema().catalogString())
        .isEqualTo("struct<version:bigint,timestamp:timestamp,rows:bigint,operation:string>");
    List<Row> versions = history.selectExpr("STRING(timestamp)", "rows").collectAsList();
    assertThat(versions).extracting(version -> version.getLong(1)).containsExactly(10L, 15L);
    String first =
        "SELECT * FROM `lance-idx`.`%s` TIMESTAMP AS OF '%s'"
            .formatted(table, versions.get(0).getString(0));
    assertThat(spark().sql(first).count()).isEqualTo(10);
  }

  @Test
  void takeTheNamesOfACatalogsTables() {
    Lake lake =
        Lake.create().run("CREATE TABLE `my-t` AS SELECT id, id % 2 AS c FROM range(0, 8, 1, 4)");
    assertThat(lake.rows("CALL lake.system.create_index('my-t', 'id, c')")).hasSize(2);
    assertThat(
            lake.rows("CALL lake.system.create_tag('lake.default.`my-t`', 'first', version => 1)"))
        .containsExactly("first 1 main");
    assertThat(lake.rows("CALL lake.system.compact('%s')".formatted(lake.path("my-t"))))
        .containsExactly("4 1 8 null");
    assertThat(lake.rows("CALL `lance-idx`.system.list_tags('lake.`my-t`')"))
        .containsExactly("first 1 main");
    assertThat(lake.rows("CALL lake.system.expire_versions('my-t')")).containsExactly("0 0 null");
    assertThat(
            lake.rows("CALL lake.system.expire_versions('my-t', older_than => current_timestamp())")
                .get(0))
        .startsWith("2 ");
    assertThat(lake.rows("CALL lake.system.drop_tag('my-t', 'first')")).hasSize(1);
    lake.run("CREATE NAMESPACE s", "USE lake.s", "CREATE TABLE `my-t` AS SELECT 1 AS n");
    assertThat(lake.rows("CALL lake.system.create_tag('my-t', 'here')"))
        .containsExactly("here 1 main");
    lake.refuses("CALL lake.system.history('other')", "Catalog lake has no table 'other'");
  }

  @Test
  void saysWhatIsWrongWithACall() {
    assertThatThrownBy(() -> call("vacuum('%s')"))
        .hasStackTraceContaining("Its procedures are [system.create_index");
    assertThatThrownBy(() -> call("drop_index('%s', NULL)"))
        .hasMessageContaining("'name' of drop_index must not be NULL");
    assertThatThrownBy(() -> call("history('%s')"))
        .hasMessageContaining("No Lance table at " + table);
  }

  private void save(int rows) {
    spark()
        .range(rows)
        .selectExpr("id", "id % 3 AS c")
        .write()
        .format("lance-idx")
        .mode("append")
        .save(table);
  }

  private List<String> call(String procedure) {
    return spark()
        .sql("CALL `lance-idx`.system." + procedure.replace("%s", table))
        .collectAsList()
        .stream()
        .map(row -> row.mkString(" "))
        .toList();
  }

  @Test
  void restoresByNumberOrTagAndPurges() {
    save(10);
    call("create_tag('%s', 'first')");
    save(5);
    assertThat(call("restore('%s', 1)")).containsExactly("3 1 10");
    assertThat(call("restore(table => '%s', version => 2)")).containsExactly("4 2 15");
    assertThat(call("restore('%s', 'first')")).containsExactly("5 1 10");
    assertThat(call("restore('%s', tag => 'first')")).containsExactly("6 1 10");
    assertThatThrownBy(() -> call("restore('%s')"))
        .hasMessageContaining("either a version or a tag");
    spark().sql("DELETE FROM `lance-idx`.`%s` WHERE id = 1".formatted(table));
    assertThat(call("compact('%s', purge => true)"))
        .singleElement()
        .asString()
        .contains("tag 'first'");
  }
}
