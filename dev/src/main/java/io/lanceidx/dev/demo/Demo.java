package io.lanceidx.dev.demo;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.Launcher;
import io.lanceidx.dev.LocalSpark;
import io.lanceidx.dev.corpus.LanceTable;
import io.lanceidx.dev.corpus.Recipe;
import io.lanceidx.dev.corpus.Recipes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** The command dev/demo. */
public final class Demo {
  private static final String USAGE =
      """
      dev/demo              Makes a table and shows queries on it, with and without its indexes.
      dev/demo TABLE "SQL"  Does the same for your query on your Lance table, which is the view t:
                            dev/demo flights.lance "SELECT COUNT(DISTINCT origin) FROM t"\
      """;
  private static final List<String> QUERIES =
      List.of(
          "SELECT COUNT(*) FROM t",
          "SELECT COUNT(*) FROM t WHERE lang = 'de'",
          "SELECT COUNT(*), COUNT(DISTINCT source) FROM t WHERE lang = 'de' AND score >= 80",
          "SELECT split, COUNT(*), COUNT(lang) FROM t GROUP BY split ORDER BY split",
          "SELECT MIN(score), MAX(score), SUM(score) FROM t WHERE day >= DATE '2024-07-01'");

  private Demo() {}

  public static void main(String[] arguments) {
    Launcher.run(() -> run(List.of(arguments)));
  }

  private static void run(List<String> arguments) throws IOException {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.println(USAGE);
    } else if (arguments.isEmpty()) {
      show(demoTable(), QUERIES);
    } else if (arguments.size() == 2) {
      show(arguments.get(0), List.of(arguments.get(1)));
    } else {
      throw new DevException(USAGE);
    }
  }

  private static String demoTable() throws IOException {
    Recipe recipe = Recipes.demo();
    String table = recipe.in(Files.createDirectories(Folders.corpus())).lance();
    LanceTable.ensure(recipe, Path.of(table));
    System.out.printf(
        Locale.ROOT,
        "t is %s:%n%,d rows with a bitmap index on every column but id, then %,d appended"
            + " without one,%nthen one row in a hundred deleted.%n",
        table,
        recipe.indexedRows(),
        recipe.appendedRows());
    return table;
  }

  private static void show(String table, List<String> queries) {
    SparkSession spark = LocalSpark.start(Map.of());
    try {
      Comparison comparison = new Comparison(spark, table);
      queries.forEach(comparison::show);
    } catch (Exception e) {
      // Spark throws checked exceptions undeclared, for a misspelt column among others.
      throw new DevException(explain(e));
    } finally {
      spark.stop();
    }
  }

  /** The message without the plan or the executor's stack trace that Spark appends. */
  private static String explain(Throwable failure) {
    String message = failure.getMessage() == null ? failure.toString() : failure.getMessage();
    return message.split(";\\n|\\n\\tat ", 2)[0].strip();
  }
}
