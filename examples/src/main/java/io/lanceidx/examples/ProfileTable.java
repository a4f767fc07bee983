package io.lanceidx.examples;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_distinct;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;

import io.lanceidx.spark.LanceIndexes;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Profiles each indexed column of a Lance table: null rate, distinct count, range and top values.
 * It reads the indexes alone, except for rows that an index does not cover yet.
 *
 * <pre>
 * spark-submit --jars BUNDLE --class io.lanceidx.examples.ProfileTable \
 *     examples/target/lance-idx-examples.jar orders.lance
 * </pre>
 */
public final class ProfileTable {
  private static final int TOP_VALUES = 3;

  private ProfileTable() {}

  public static void main(String[] arguments) {
    if (arguments.length != 1) {
      System.err.println("Usage: ProfileTable TABLE");
      System.exit(2);
    }
    SparkSession spark = SparkSession.builder().appName("ProfileTable").getOrCreate();
    try {
      profile(spark, arguments[0]).forEach(System.out::println);
    } finally {
      spark.stop();
    }
  }

  /** The report's lines. */
  static List<String> profile(SparkSession spark, String path) {
    Dataset<Row> indexes = new LanceIndexes(spark).describeIndexes(path);
    List<Row> columns =
        indexes
            .where("usable AND type IN ('bitmap', 'btree')")
            .select("column")
            .distinct()
            .orderBy("column")
            .collectAsList();

    // Use an index even where scanning its column would be cheaper.
    Dataset<Row> table = spark.read().format("lance-idx").option("cost_based", false).load(path);
    List<String> lines = new ArrayList<>();
    lines.add("rows: " + table.count() + ", indexed columns: " + columns.size());
    for (Row column : columns) {
      lines.add("");
      lines.add(column.getString(0));
      lines.addAll(profile(table, col(column.getString(0))));
    }
    for (Row index : indexes.where("NOT usable").select("name", "reason").collectAsList()) {
      lines.add("");
      lines.add("Left out index " + index.get(0) + ": " + index.get(1));
    }
    return lines;
  }

  private static List<String> profile(Dataset<Row> table, Column column) {
    Row totals =
        table
            .agg(count(lit(1)), count(column), count_distinct(column), min(column), max(column))
            .first();
    long rows = totals.getLong(0);
    long values = totals.getLong(1);
    if (values == 0) {
      return List.of("  no values");
    }
    List<Row> top =
        table
            .where(column.isNotNull())
            .groupBy(column.as("value"))
            .count()
            .orderBy(col("count").desc(), col("value"))
            .takeAsList(TOP_VALUES);
    return List.of(
        String.format(Locale.ROOT, "  nulls     %.1f%%", 100.0 * (rows - values) / rows),
        "  distinct  " + totals.getLong(2),
        "  range     " + text(totals.get(3)) + " to " + text(totals.get(4)),
        "  top       "
            + top.stream()
                .map(row -> text(row.get(0)) + " (" + row.getLong(1) + ")")
                .collect(joining(", ")));
  }

  private static String text(Object value) {
    return value instanceof byte[] bytes
        ? "0x" + HexFormat.of().formatHex(bytes)
        : value.toString();
  }
}
