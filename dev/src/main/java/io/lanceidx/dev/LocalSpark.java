package io.lanceidx.dev;

import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** The session that every Spark contender gets: two cores, two shuffle partitions, loopback. */
public final class LocalSpark {
  private LocalSpark() {}

  /** Starts the session. The given settings win over the common ones. */
  public static SparkSession start(Map<String, String> settings) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .appName("lance-idx-dev")
            .config("spark.master", "local[2]")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1");
    settings.forEach((key, value) -> builder.config(key, value));
    return builder.getOrCreate();
  }
}
