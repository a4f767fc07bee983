import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Asks one question of NAME.lance and NAME.parquet, and fails unless the answers agree. */
public final class Consumer {
  private static final String QUERY =
      "SELECT COUNT(*), COUNT(DISTINCT device) FROM %s WHERE country = 'US'";

  public static void main(String[] arguments) throws Exception {
    String name = arguments[0];
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .getOrCreate()) {
      Dataset<Row> indexed = spark.sql(QUERY.formatted("`lance-idx`.`" + name + ".lance`"));
      List<Row> actual = indexed.collectAsList();
      List<Row> expected =
          spark.sql(QUERY.formatted("parquet.`" + name + ".parquet`")).collectAsList();
      String plan = indexed.queryExecution().executedPlan().toString();
      if (!actual.equals(expected) || !plan.contains("PushedAggregates")) {
        throw new AssertionError("Expected %s, got %s from %s".formatted(expected, actual, plan));
      }
      System.out.println("ok: a Maven project on Spark " + spark.version() + " counts " + actual);
    }
  }
}
