package io.lanceidx.dev.engine;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Reads from a physical plan how lance-idx answers a query. */
public final class Route {
  /** A field's brackets may hold brackets of their own, one level deep. */
  private static final Pattern FIELD =
      Pattern.compile("(?:Fragments|Fallback): \\[(?:[^\\[\\]\\n]++|\\[[^\\]\\n]*+\\])*+\\]");

  private Route() {}

  /** The route of a query that has not run, or empty if it does not read through lance-idx. */
  public static String of(Dataset<Row> query) {
    return in(query.queryExecution().executedPlan().toString());
  }

  static String in(String plan) {
    Set<String> scans = new LinkedHashSet<>();
    for (String node : plan.lines().toList()) {
      Matcher fields = FIELD.matcher(node);
      scans.add(String.join(", ", fields.results().map(field -> field.group()).toList()));
    }
    scans.remove("");
    if (scans.isEmpty() && plan.contains("LocalTableScan")) {
      return "metadata, no job";
    }
    return String.join("; ", scans);
  }
}
