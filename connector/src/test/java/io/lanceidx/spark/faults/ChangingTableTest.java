package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Ref;
import org.lance.WriteParams;

/** Tables that other writers change while they are read. */
class ChangingTableTest {
  private static final String TAGGED = "SELECT COUNT(*) FROM t WHERE tag = 't1'";

  @Test
  void eachQuerySeesOneVersionWhileAWriterCommits() throws Exception {
    // Every commit keeps as many rows of -1 as of 1, in different fragments.
    TableBuilder table =
        TableBuilder.create(column("batch", TableBuilder.INT), column("sign", TableBuilder.INT));
    IntFunction<TableBuilder> append =
        batch -> table.append(200, 100, row -> new Object[] {batch, row < 100 ? -1 : 1});
    append.apply(0).bitmap("sign");
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int batch = 1; !stop.get(); batch++) {
                append.apply(batch).optimizeIndexes().delete("batch = " + (batch - 3));
                if (batch % 3 == 0) {
                  table.compact(250);
                }
              }
            });
    Dataset<Row> rows = TestSpark.load(table.path());
    Set<Integer> batchesSeen = new HashSet<>();
    try {
      while (batchesSeen.size() < 8 && !writer.isDone()) {
        List<Row> sides =
            rows.where("sign < 0")
                .selectExpr("count(*)", "max(batch)")
                .union(rows.where("sign > 0").selectExpr("count(*)", "max(batch)"))
                .collectAsList();
        assertThat(sides.get(0)).isEqualTo(sides.get(1));
        assertThat(sides.get(0).getLong(0)).isIn(100L, 200L, 300L, 400L);
        batchesSeen.add(sides.get(0).getInt(1));
      }
    } finally {
      stop.set(true);
      writer.get();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tag = 't1'", "n < 9", "id > 5"})
  void aPlannedQueryKeepsItsVersionUntilThatIsCleanedUp(String filter) {
    Twin table = Tables.sample();
    Dataset<Row> first = planned(table.load().where(filter).groupBy().count());
    TableBuilder writer = new TableBuilder(table.lance());
    Path unread = TestTables.copy(table.lance());
    Dataset<Row> second = planned(TestSpark.load(unread).where(filter).groupBy().count());

    writer.delete("id % 2 = 0").compact(Tables.ROWS);
    assertThat(first.collectAsList())
        .containsExactly(RowFactory.create(table.rows().where(filter).count()));

    new TableBuilder(unread).delete("id % 2 = 0").compact(Tables.ROWS).cleanUp();
    assertThatThrownBy(second::collectAsList)
        .hasMessageContainingAll(unread.toString(), "cleaned up", "Read the table again");
  }

  @Test
  void aRecreatedTableGivesTheNewAnswerAndFailsAPinnedRead() {
    Path path = TestTables.newPath("t.lance");
    create(path, "t1", "t1", "t2");
    Dataset<Row> following = TestSpark.load(path);
    Dataset<Row> pinned =
        TestSpark.spark().read().format("lance-idx").option("version", 3).load(path.toString());
    Dataset<Row> planned = planned(TestSpark.load(path).select("tag"));
    assertThat(following.where("tag = 't1'").count()).isEqualTo(2);
    assertThat(pinned.where("tag = 't1'").count()).isEqualTo(2);

    TestTables.delete(path);
    create(path, "t2", "t1", "t2");

    Twin.of(path, "SELECT 't1' tag").assertQuery(TAGGED).returns(1L).usesIndex();
    assertThat(following.where("tag = 't1'").count()).isEqualTo(1);
    assertThatThrownBy(pinned::count).hasMessageContaining("dropped and recreated");
    assertThatThrownBy(planned::collectAsList).hasMessageContaining("dropped and recreated");
  }

  @Test
  void aDroppedColumnFailsOnTheDriverByName() {
    Twin table = Tables.sample();
    Dataset<Row> loaded = table.load();
    new TableBuilder(table.lance()).change(dataset -> dataset.dropColumns(List.of("n")));

    failsOnTheDriver(loaded, "no column 'n'");
    assertThat(loaded.where("tag = 't1'").count())
        .isEqualTo(table.rows().where("tag = 't1'").count());
  }

  @Test
  void aRetypedColumnFailsOnTheDriverByName() {
    Twin table = Tables.sample();
    Dataset<Row> loaded = table.load();
    new TableBuilder(table.lance())
        .change(dataset -> dataset.dropColumns(List.of("n")))
        .change(dataset -> dataset.addColumns(List.of(column("n", TableBuilder.LONG))));

    failsOnTheDriver(loaded, "Column 'n'");
  }

  @Test
  void readsAShallowCloneAndWhatIsWrittenToIt() {
    Twin source = Tables.sample();
    Path path = TestTables.newPath("clone.lance");
    new TableBuilder(source.lance())
        .change(dataset -> dataset.shallowClone(path.toString(), Ref.ofMain()).close());
    source.at(path).assertQuery(Tables.BOTH_INDEXES).matchesPlainSpark();

    new TableBuilder(path).delete("id > 11000").bitmap("tag");
    Twin changed = new Twin(path, source.rows().where("id <= 11000"), Map.of());
    changed.assertQuery(TAGGED).matchesPlainSpark().usesIndex();
    changed.assertQuery("SELECT * FROM t WHERE tag = 't1' AND n = 7").matchesPlainSpark();
  }

  private static void failsOnTheDriver(Dataset<Row> table, String message) {
    for (Dataset<Row> query :
        List.of(
            table.select("n"),
            table.where("n > 5").select("id"),
            table.groupBy("n").count(),
            table.where("n % 2 = 0").selectExpr("count(DISTINCT tag, n)"))) {
      assertThatThrownBy(() -> planned(query)).hasMessageContaining(message);
    }
  }

  private static void create(Path path, Object... tags) {
    TableBuilder.create(path, new WriteParams.Builder(), column("tag", TableBuilder.STRING))
        .appendValues(tags)
        .bitmap("tag");
  }

  private static Dataset<Row> planned(Dataset<Row> query) {
    query.queryExecution().executedPlan();
    return query;
  }
}
