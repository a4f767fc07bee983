package io.lanceidx.spark.read;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.lance.Ref;

/** A branch numbers its versions on its own, so one number can mean two sets of rows. */
class BranchesTest {
  private static final String BRANCH = "team/dev";

  private final SparkSession spark = TestSpark.newActiveSession();

  /** Version 3 has the rows 1 to 4. Version 4 adds 100 on main, and deletes 1 on the branch. */
  private final TableBuilder main =
      TableBuilder.create(column("n", TableBuilder.INT))
          .appendValues(1, 2, 3, 4)
          .bitmap("n")
          .change(dataset -> dataset.createBranch(BRANCH, Ref.ofMain()).close())
          .appendValues(100);

  private final String path = main.path().toString();
  private final String name = "`lance-idx`.`" + path + "`";

  @BeforeEach
  void changeTheBranch() {
    onBranch(branch -> branch.delete("n = 1"));
    main.change(dataset -> dataset.tags().create("reviewed", Ref.ofBranch(BRANCH, 4)));
    onBranch(branch -> branch.delete("n = 2"));
  }

  @AfterEach
  void restoreSession() {
    TestSpark.restoreActiveSession();
  }

  private void onBranch(Consumer<org.lance.Dataset> change) {
    main.change(
        dataset -> {
          try (org.lance.Dataset branch = dataset.checkout(Ref.ofBranch(BRANCH))) {
            change.accept(branch);
          }
        });
  }

  private DataFrameReader read() {
    return spark.read().format("lance-idx");
  }

  /** Both as rows and as an aggregate under a filter. */
  private static void assertHolds(Dataset<Row> table, Integer... rows) {
    assertThat(table.collectAsList()).map(row -> row.getInt(0)).containsExactlyInAnyOrder(rows);
    assertThat(table.where("n > 0").count()).isEqualTo(rows.length);
  }

  @Test
  void readsABranchAndItsVersions() {
    assertHolds(read().option("branch", BRANCH).load(path), 3, 4);
    assertHolds(read().option("branch", BRANCH).option("version", 4).load(path), 2, 3, 4);
    assertHolds(read().option("branch", "main").load(path), 1, 2, 3, 4, 100);
    assertHolds(spark.read().option("branch", BRANCH).table(name), 3, 4);
    assertHolds(read().schema("n INT").option("branch", BRANCH).load(path), 3, 4);
  }

  @Test
  void aTagKnowsItsBranch() {
    assertHolds(read().option("tag", "reviewed").load(path), 2, 3, 4);
    assertHolds(spark.sql("SELECT * FROM " + name + " VERSION AS OF 'reviewed'"), 2, 3, 4);
    assertHolds(spark.sql("SELECT * FROM " + name + " VERSION AS OF 4"), 1, 2, 3, 4, 100);
  }

  @Test
  void timeTravelStaysOnTheSessionsBranch() {
    spark.conf().set("spark.lance_idx.branch", BRANCH);

    assertHolds(spark.table(name), 3, 4);
    assertHolds(spark.sql("SELECT * FROM " + name + " VERSION AS OF 4"), 2, 3, 4);
    assertHolds(spark.sql("SELECT * FROM " + name + " VERSION AS OF 'reviewed'"), 2, 3, 4);
    assertHolds(spark.sql("SELECT * FROM " + name + " TIMESTAMP AS OF '2999-01-01'"), 3, 4);
  }

  @Test
  void aViewFollowsItsBranchBesideMain() {
    spark.sql(
        "CREATE TEMPORARY VIEW dev USING `lance-idx` OPTIONS (path '%s', branch '%s')"
            .formatted(path, BRANCH));
    assertHolds(spark.table("dev"), 3, 4);

    onBranch(branch -> branch.delete("n = 3"));

    assertHolds(spark.table("dev"), 4);
    assertHolds(spark.sql("SELECT * FROM " + name + " EXCEPT SELECT * FROM dev"), 1, 2, 3, 100);
  }

  @Test
  void usesAnIndexThatWasBuiltOnTheBranch() {
    new TableBuilder(main.path().resolve("tree/" + BRANCH)).appendValues(7, 7).bitmap("n");

    Twin.of(main.path(), "SELECT * FROM VALUES 3, 4, 7, 7 AS v(n)")
        .with("branch", BRANCH)
        .with("cost_based", "false")
        .assertQuery("SELECT n, COUNT(*) FROM t GROUP BY n")
        .matchesPlainSpark()
        .usesIndex();
  }

  @Test
  void namesWhatItCannotFind() {
    assertThatThrownBy(() -> read().option("branch", "nope").load(path))
        .hasMessageContainingAll("branch 'nope'", BRANCH);
    assertThatThrownBy(() -> read().option("branch", BRANCH).option("tag", "reviewed").load(path))
        .hasMessageContaining("not both");
  }

  @Test
  void refusesToChangeABranch() {
    Dataset<Row> row = spark.sql("SELECT 9 n");
    for (String mode : List.of("append", "overwrite")) {
      assertThatThrownBy(
              () -> row.write().format("lance-idx").option("branch", BRANCH).mode(mode).save(path))
          .hasMessageContaining("main branch");
    }
    assertThatThrownBy(
            () -> new LanceIndexes(spark, Map.of("branch", BRANCH)).dropIndex(path, "n_idx"))
        .hasMessageContaining("main branch");
    assertHolds(read().load(path), 1, 2, 3, 4, 100);
    assertHolds(read().option("branch", BRANCH).load(path), 3, 4);
  }
}
