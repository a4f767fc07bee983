package io.lanceidx.dev.tables;

import io.lanceidx.dev.Folders;
import io.lanceidx.dev.workload.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/** Writes the tables that are not there yet. An interrupted write leaves nothing at their paths. */
public final class TableWriter {
  private static final long ROWS_PER_PARQUET_FILE = 5_000_000;

  /**
   * A generated table of more rows has a bitmap on each column that is no decimal and has few
   * values.
   */
  private static final long MOST_UNINDEXED_ROWS = 500_000;

  private static final long MOST_BITMAP_VALUES = 20_000;

  private final SparkSession spark;

  /** Works in a session of its own, so the given one gains no views or functions. */
  public TableWriter(SparkSession parent) {
    spark = parent.newSession();
    RandomFunctions.register(spark);
  }

  /** Writes the rows, builds the indexes, appends and deletes, in that order. */
  public void ensureLance(Table table) throws IOException {
    if (table.generator() != null) {
      ensureParquet(table);
    } // The generator then runs only once.
    ensure(
        table.lance(),
        draft -> {
          Dataset<Row> rows = rows(table);
          append(without(rows, table.appended()), table, draft);
          List<Table.Index> indexes =
              table.generator() == null ? table.indexes() : bitmapsFor(rows);
          change(draft, lance -> indexes.forEach(index -> createIndex(lance, index)));
          if (table.appended() != null) {
            append(rows.where(table.appended()), table, draft);
          }
          String deleted = table.deleted();
          if (deleted != null) {
            change(draft, lance -> lance.delete(deleted));
          }
        });
  }

  /** Writes the live rows from the table's SQL, without Lance, so the twin is a true oracle. */
  public void ensureParquet(Table table) throws IOException {
    ensure(
        table.parquet(),
        draft ->
            without(rows(table), table.deleted())
                .write()
                .option("maxRecordsPerFile", ROWS_PER_PARQUET_FILE)
                .parquet(draft));
  }

  private static void ensure(String path, Consumer<String> write) throws IOException {
    if (!Files.exists(Path.of(path))) {
      System.err.println("Writing " + path);
      Path draft = Path.of(path + ".draft");
      Folders.delete(draft);
      write.accept(draft.toString());
      Files.move(draft, Path.of(path));
    }
  }

  private static List<Table.Index> bitmapsFor(Dataset<Row> rows) {
    if (rows.count() <= MOST_UNINDEXED_ROWS) {
      return List.of();
    }
    return Arrays.stream(rows.schema().fields())
        .filter(column -> !(column.dataType() instanceof DecimalType))
        .map(StructField::name)
        .filter(
            column ->
                rows.select(column).limit(100_000).distinct().count() <= MOST_BITMAP_VALUES
                    && rows.select(column).distinct().count() <= MOST_BITMAP_VALUES)
        .map(column -> new Table.Index("bitmap", column))
        .toList();
  }

  private Dataset<Row> rows(Table table) {
    Table.Generator generator = table.generator();
    if (generator != null) {
      return Files.exists(Path.of(table.parquet()))
          ? inOrder(table.parquet())
          : generator.benchmark().rows(spark, table.name(), generator.scale());
    }
    table.views().stream()
        .filter(view -> !view.sql().isEmpty())
        .forEach(view -> spark.sql(view.sql()).createOrReplaceTempView(view.name()));
    return spark.table(table.name());
  }

  /** Spark would read the largest files first. */
  private Dataset<Row> inOrder(String parquet) {
    return Arrays.stream(spark.read().parquet(parquet).inputFiles())
        .sorted()
        .map(file -> spark.read().parquet(file))
        .reduce(Dataset::union)
        .orElseThrow();
  }

  private static Dataset<Row> without(Dataset<Row> rows, @Nullable String condition) {
    return condition == null ? rows : rows.where("(" + condition + ") IS NOT TRUE");
  }

  /** One task writes, so the rows keep their order and every fragment but the last is full. */
  private static void append(Dataset<Row> rows, Table table, String path) {
    rows.coalesce(1)
        .write()
        .format("lance-idx")
        .option("max_rows_per_file", table.fragmentRows())
        .mode("append")
        .save(path);
  }

  private static void change(String path, Consumer<org.lance.Dataset> change) {
    try (BufferAllocator allocator = new RootAllocator();
        org.lance.Dataset lance = org.lance.Dataset.open().allocator(allocator).uri(path).build()) {
      change.accept(lance);
    }
  }

  private static void createIndex(org.lance.Dataset lance, Table.Index index) {
    System.err.printf("  %s index on %s%n", index.kind(), index.column());
    ScalarIndexParams scalar = ScalarIndexParams.create(index.kind().replace("_", ""));
    lance.createIndex(
        IndexOptions.builder(
                List.of(index.column()),
                IndexType.valueOf(index.kind().toUpperCase(Locale.ROOT)),
                IndexParams.builder().setScalarIndexParams(scalar).build())
            .withIndexName(index.column() + "_idx")
            .build());
  }
}
