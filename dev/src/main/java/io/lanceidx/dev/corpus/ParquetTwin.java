package io.lanceidx.dev.corpus;

import static java.util.stream.Collectors.joining;

import io.lanceidx.dev.LocalSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Writes a recipe's live rows as Parquet, without Lance, so that the twin is a true oracle. */
public final class ParquetTwin {
  private static final long ROWS_PER_FILE = 5_000_000;

  private ParquetTwin() {}

  /** Writes the twin unless it is there. Starts and stops a Spark session. */
  public static void ensure(Recipe recipe, Path twin) throws IOException {
    if (Files.exists(twin)) {
      return;
    }
    System.err.println("Writing its live rows to " + twin);
    Path draft = Path.of(twin + ".draft");
    List<Column> columns = recipe.columns();
    // An even number of large files keeps both cores busy to the end.
    int files = 2 * (int) Math.max(1, recipe.rows() / ROWS_PER_FILE / 2);
    SparkSession spark = LocalSpark.start(Map.of("spark.sql.datetime.java8API.enabled", "true"));
    try {
      spark
          .range(0, recipe.rows(), 1, files)
          .where("NOT (" + Recipe.DELETED + ")")
          .map((MapFunction<Long, Row>) id -> row(columns, id), Encoders.row(schema(columns)))
          .write()
          .mode("overwrite")
          .parquet(draft.toString());
    } finally {
      spark.stop();
    }
    Files.move(draft, twin);
  }

  private static StructType schema(List<Column> columns) {
    return StructType.fromDDL(
        columns.stream()
            .map(column -> column.name() + " " + column.values().type())
            .collect(joining(", ")));
  }

  private static Row row(List<Column> columns, long id) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.get(i).values().at(id);
    }
    return RowFactory.create(values);
  }
}
