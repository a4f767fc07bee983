package io.lanceidx.dev.engine;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What the benchmark times, each with its best settings. */
public enum Contender {
  LANCE_IDX("lance-idx", "lance-idx"),
  PARTIAL("partial", "lance-idx, partial"),
  OFF("off", "lance-idx, pushdown off"),
  PARQUET("parquet", "Spark on Parquet"),
  LANCE_SPARK("lance-spark", "lance-spark"),
  DUCKDB("duckdb", "DuckDB on Parquet"),
  /** The same plan shapes over 200 rows, which is all that Spark itself costs. */
  FLOOR("floor", "Spark's floor");

  private static final String PUSHDOWN = "spark.lance_idx.aggregate_pushdown";

  private final String key;
  private final String title;

  Contender(String key, String title) {
    this.key = key;
    this.title = title;
  }

  /** Its name on the command line. */
  public String key() {
    return key;
  }

  public String title() {
    return title;
  }

  /** Whether it runs none of this project's connector. */
  public boolean isPeer() {
    return this != LANCE_IDX && this != PARTIAL && this != OFF;
  }

  /** Starts the engine. The given Spark settings win over the contender's own. */
  public Engine start(Map<String, String> settings) throws SQLException {
    return switch (this) {
      case LANCE_IDX -> lance("lance-idx", settings);
      case PARTIAL -> lance("lance-idx", merge(Map.of(PUSHDOWN, "partial"), settings));
      case OFF -> lance("lance-idx", merge(Map.of(PUSHDOWN, "off"), settings));
      case PARQUET ->
          new SparkEngine(settings, (spark, table) -> spark.read().parquet(table.parquet()));
      case LANCE_SPARK -> lance("lance", settings);
      case DUCKDB -> new DuckDbEngine();
      case FLOOR -> new SparkEngine(settings, (spark, table) -> almostNoData(spark));
    };
  }

  private static Engine lance(String format, Map<String, String> settings) {
    return new SparkEngine(
        settings, (spark, table) -> spark.read().format(format).load(table.lance()));
  }

  private static Dataset<Row> almostNoData(SparkSession spark) {
    return spark
        .range(0, 200, 1, 2)
        .selectExpr(
            "id",
            "elt(int(id % 4) + 1, 'en', 'zh', 'de', 'es') AS lang",
            "string(id) AS source",
            "if(id % 5 = 0, 'test', 'train') AS split",
            "int(id) AS label",
            "int(id % 101) AS score",
            "int(id) AS user_id",
            "date_from_unix_date(int(id) + 19800) AS day");
  }

  private static Map<String, String> merge(Map<String, String> own, Map<String, String> given) {
    Map<String, String> merged = new HashMap<>(own);
    merged.putAll(given);
    return merged;
  }
}
