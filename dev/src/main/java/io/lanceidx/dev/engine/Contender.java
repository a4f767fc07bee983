package io.lanceidx.dev.engine;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.engine.Engine.Residence;
import io.lanceidx.dev.workload.Workload;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What the benchmark times, each with its best settings. */
public enum Contender {
  LANCE_IDX("lance-idx", "lance-idx"),
  PARTIAL("partial", "lance-idx, partial"),
  OFF("off", "lance-idx, pushdown off"),
  PARQUET("parquet", "Spark on Parquet"),
  SPARK_CACHED("spark-cached", "Spark, CACHE TABLE"),
  COMET("comet", "Comet on Parquet"),
  LANCE_SPARK("lance-spark", "lance-spark"),
  BESIDE("beside", "lance-spark with lance-idx"),
  DUCKDB("duckdb", "DuckDB on Parquet"),
  DUCKDB_LOADED("duckdb-loaded", "DuckDB, tables loaded"),
  /** The same plan shapes over a few rows, which is all that Spark itself costs. */
  FLOOR("floor", "Spark's floor");

  private static final String PUSHDOWN = "spark.lance_idx.aggregate_pushdown";

  private static final Map<String, String> COMET_SETTINGS =
      Map.of(
          "spark.plugins",
          "org.apache.spark.CometPlugin",
          "spark.shuffle.manager",
          "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
          "spark.memory.offHeap.enabled",
          "true",
          "spark.memory.offHeap.size",
          "6g");

  private final String key;
  private final String title;

  Contender(String key, String title) {
    this.key = key;
    this.title = title;
  }

  /** The contender of a name on the command line. */
  public static Contender named(String key) {
    List<String> keys = Arrays.stream(values()).map(contender -> contender.key).toList();
    if (!keys.contains(key)) {
      throw new DevException("'" + key + "' is none of " + String.join(", ", keys) + ".");
    }
    return values()[keys.indexOf(key)];
  }

  public String title() {
    return title;
  }

  /** Whether it runs none of this project's connector. */
  public boolean isPeer() {
    return this != LANCE_IDX && this != PARTIAL && this != OFF && this != BESIDE;
  }

  /** The floor needs a stand-in for each table, and DuckDB has no sink that drops rows. */
  public boolean canRun(Workload workload) {
    return switch (this) {
      case FLOOR -> workload.tables().stream().allMatch(table -> table.floor() != null);
      case DUCKDB, DUCKDB_LOADED -> workload.sink() == Workload.Sink.COLLECT;
      default -> true;
    };
  }

  /** Starts the engine. The given Spark settings win over the contender's own. */
  public Engine start(Map<String, String> settings) throws SQLException {
    return switch (this) {
      case LANCE_IDX -> lance("lance-idx", settings);
      case PARTIAL -> lance("lance-idx", merge(Map.of(PUSHDOWN, "partial"), settings));
      case OFF -> lance("lance-idx", merge(Map.of(PUSHDOWN, "off"), settings));
      case PARQUET -> parquet(Residence.FILES, settings);
      case SPARK_CACHED -> parquet(Residence.MEMORY, settings);
      case COMET -> parquet(Residence.FILES, merge(COMET_SETTINGS, settings));
      case LANCE_SPARK, BESIDE -> lance("lance", settings);
      case DUCKDB -> new DuckDbEngine(Residence.FILES);
      case DUCKDB_LOADED -> new DuckDbEngine(Residence.MEMORY);
      case FLOOR ->
          new SparkEngine(
              settings,
              Residence.FILES,
              (spark, table) -> spark.sql(Objects.requireNonNull(table.floor())));
    };
  }

  private static Engine lance(String format, Map<String, String> settings) {
    return new SparkEngine(
        settings,
        Residence.FILES,
        (spark, table) -> spark.read().format(format).load(table.lance()));
  }

  private static Engine parquet(Residence residence, Map<String, String> settings) {
    return new SparkEngine(
        settings, residence, (spark, table) -> spark.read().parquet(table.parquet()));
  }

  private static Map<String, String> merge(Map<String, String> own, Map<String, String> given) {
    Map<String, String> merged = new HashMap<>(own);
    merged.putAll(given);
    return merged;
  }
}
