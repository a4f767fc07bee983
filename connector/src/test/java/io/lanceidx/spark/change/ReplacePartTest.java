package io.lanceidx.spark.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.spark.testing.Lake;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;

/** An overwrite with a condition. */
class ReplacePartTest {
  private final Lake lake =
      Lake.create().run("CREATE TABLE t AS SELECT id, 'old' AS s FROM range(0, 8, 1, 2)");

  private Dataset<Row> row(int id, String text) {
    return lake.spark().sql("SELECT %dL AS id, '%s' AS s".formatted(id, text));
  }

  @Test
  void replacesTheRowsOfEachKindOfCondition() throws Exception {
    lake.run(
        "INSERT INTO t REPLACE WHERE id < 2 AND s RLIKE 'o.d' SELECT id, 'sql' FROM t WHERE id = 0");
    row(2, "v2").writeTo("t").overwrite(functions.expr("hash(id, s) = hash(2L, 'old')"));
    row(3, "save")
        .write()
        .format("lance-idx")
        .mode("overwrite")
        .option("replaceWhere", "id = 3")
        .save(lake.path("t").toString());
    row(4, "into").write().mode("overwrite").option("replaceWhere", "ID = 4").insertInto("t");
    row(5, "as").write().mode("overwrite").option("replaceWhere", "id IN (5, 6)").saveAsTable("t");
    lake.run("INSERT INTO t REPLACE WHERE id = NULL VALUES (9, 'none')");

    assertThat(lake.rows("SELECT * FROM t"))
        .containsExactly("0 sql", "2 v2", "3 save", "4 into", "5 as", "7 old", "9 none");
    assertThat(lake.operations("t")).hasSize(7).containsOnly("create", "replace_where");
  }

  @Test
  void refusesWhatWouldReplaceOtherRows() {
    String path = lake.path("t").toString();
    assertThatThrownBy(
            () ->
                row(1, "")
                    .write()
                    .format("lance-idx")
                    .mode("append")
                    .option("replaceWhere", "id = 1")
                    .save(path))
        .hasMessageContaining("needs the save mode");
    assertThatThrownBy(
            () ->
                row(1, "")
                    .write()
                    .format("lance-idx")
                    .mode("overwrite")
                    .option("replaceWhere", "day = 1")
                    .save(path))
        .hasMessageContaining("cannot be resolved");
    assertThatThrownBy(
            () ->
                row(1, "")
                    .writeTo("t")
                    .option("replaceWhere", "id = 1")
                    .overwrite(functions.expr("id = 2")))
        .hasMessageContaining("has a condition already");
    assertThatThrownBy(
            () ->
                row(1, "")
                    .write()
                    .mode("overwrite")
                    .option("replaceWhere", "rand() < 1")
                    .insertInto("t"))
        .hasMessageContaining("must not be random");
    lake.run("SET spark.lance_idx.replaceWhere = id = 1");
    lake.refuses("INSERT OVERWRITE t VALUES (1, '')", "options of one write");
    assertThat(lake.version("t")).isOne();
  }

  @Test
  void twoReplacementsOfOnePartNeverBothLand() throws Exception {
    Runnable samePart = lake.planned("INSERT INTO t REPLACE WHERE id = 10 VALUES (10, 'a')");
    Runnable otherPart = lake.planned("INSERT INTO t REPLACE WHERE id = 11 VALUES (11, 'a')");
    lake.run("INSERT INTO t REPLACE WHERE id = 10 VALUES (10, 'b')");
    otherPart.run();
    assertThatThrownBy(samePart::run).hasStackTraceContaining("another writer has added rows");
    assertThat(lake.rows("SELECT * FROM t WHERE id > 7")).containsExactly("10 b", "11 a");
  }
}
