package io.lanceidx.dev.demo;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.Launcher;
import io.lanceidx.dev.LocalSpark;
import io.lanceidx.dev.tables.TableWriter;
import io.lanceidx.dev.workload.Table;
import io.lanceidx.dev.workload.Workload;
import io.lanceidx.dev.workload.WorkloadReader;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;

/** The command dev/demo. */
public final class Demo {
  private static final String USAGE =
      """
      dev/demo              Makes a table and shows queries on it, with and without its indexes.
      dev/demo TABLE "SQL"  Does the same for your query on your Lance table, which is the view t:
                            dev/demo flights.lance "SELECT COUNT(DISTINCT origin) FROM t"\
      """;

  private Demo() {}

  public static void main(String[] arguments) {
    Launcher.run(() -> run(List.of(arguments)));
  }

  private static void run(List<String> arguments) throws IOException {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.println(USAGE);
    } else if (arguments.isEmpty()) {
      showDemoWorkload();
    } else if (arguments.size() == 2) {
      show(LocalSpark.start(Map.of()), arguments.get(0), List.of(arguments.get(1)));
    } else {
      throw new DevException(USAGE);
    }
  }

  private static void showDemoWorkload() throws IOException {
    Workload demo =
        new WorkloadReader(Folders.workloads(), Folders.corpus())
            .read("demo", OptionalLong.empty());
    Table table = demo.tables().get(0);
    SparkSession spark = LocalSpark.start(Map.of());
    new TableWriter(spark).ensureLance(table);
    System.out.printf(
        Locale.ROOT, "t is %s, of %,d rows.%n%s.%n", table.lance(), demo.rows(), demo.title());
    show(spark, table.lance(), demo.queries().stream().map(query -> query.sql(0)).toList());
  }

  private static void show(SparkSession spark, String table, List<String> queries) {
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
