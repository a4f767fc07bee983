package io.lanceidx.spark.catalog;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.spark.testing.Lake;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Lance tables in Spark's own catalog, and in its temporary views. */
class SparkCatalogTest {
  private final Lake session = Lake.create().run("USE spark_catalog.default");
  private final Path path = session.path("t");
  private final String create =
      "CREATE TABLE own (id INT) USING `lance-idx` LOCATION '%s'".formatted(path);

  @AfterEach
  void forget() {
    session.run("DROP TABLE IF EXISTS own");
  }

  @Test
  void showsTheLanceTableAsItIs() {
    if (spark().version().startsWith("3.")) {
      session.refuses(create, "can't read the Lance tables that it is given");
      return;
    }
    session.run(create);
    assertThat(session.rows("SELECT * FROM own")).isEmpty();
    session.run(
        "INSERT INTO own VALUES (1), (2)",
        "DELETE FROM own WHERE id = 1",
        "CREATE INDEX i ON own (id)");
    session.refuses("ALTER TABLE own ADD COLUMN n INT", "only its copy of the columns");
    assertThatThrownBy(
            () ->
                session
                    .spark()
                    .range(1)
                    .write()
                    .format("lance-idx")
                    .mode("overwrite")
                    .option("path", path.toString())
                    .saveAsTable("own"))
        .hasMessageContaining("a failure would lose it");

    session.run(
        "ALTER TABLE lake.t ADD COLUMN n INT", "INSERT INTO own VALUES (3, 4)", "CACHE TABLE own");

    assertThat(session.rows("SELECT * FROM own")).containsExactly("2 null", "3 4");
    assertThat(session.rows("EXPLAIN SELECT * FROM own").get(0)).contains("InMemoryRelation");
    session.run("ALTER TABLE lake.t ADD COLUMN m INT", "REFRESH TABLE own");
    assertThat(session.rows("SELECT * FROM own")).containsExactly("2 null null", "3 4 null");
    assertThat(session.upkeep().describeIndexes("own").count()).isEqualTo(1);
    session.run("DROP TABLE own");
    assertThat(session.rows("SELECT COUNT(*) FROM lake.t")).containsExactly("2");
    session.refuses(create.replace("id INT", "typo INT"), "no column 'typo'");
    session.refuses("CREATE TABLE own (id INT) USING `lance-idx`", "needs a LOCATION");
    session.run(create.replace("id INT", "n INT, id INT"));
    assertThat(session.rows("SELECT * FROM own")).containsExactly("4 3", "null 2");
    session.refuses("INSERT INTO own VALUES (5, 6)", "does not support append");
    session.run("DROP TABLE lake.t").refuses("SELECT * FROM own", "No Lance table at");
  }

  @Test
  void writesThroughATemporaryView() {
    session.run(
        "CREATE TABLE lake.t (id INT)",
        "CREATE TEMPORARY VIEW v USING `lance-idx` OPTIONS (path '%s')".formatted(path),
        "INSERT INTO v VALUES (1)");
    assertThat(session.rows("SELECT * FROM v")).containsExactly("1");
  }
}
