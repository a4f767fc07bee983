package io.lanceidx.dev.bench;

import io.lanceidx.dev.LocalSpark;
import io.lanceidx.dev.tables.TableWriter;
import io.lanceidx.dev.workload.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Writes tables and their twins in a JVM of their own, whose memory is free before timing starts.
 */
record Generation(List<Table> tables) implements ChildJvm.Job<Generation> {
  /** Writes those of the tables that an earlier run has not left. */
  static void ensure(List<Table> tables) throws IOException, InterruptedException {
    if (!tables.stream()
        .flatMap(table -> Stream.of(table.lance(), table.parquet()))
        .allMatch(path -> Files.exists(Path.of(path)))) {
      new ChildJvm("Generation", ClassPaths.own(), List.of("-Xmx2g"), ChildJvm.TWO_LANCE_THREADS)
          .call(new Generation(tables), Generation.class);
    }
  }

  @Override
  public Generation call() throws IOException {
    try (SparkSession spark = LocalSpark.start(Map.of())) {
      TableWriter writer = new TableWriter(spark);
      for (Table table : tables) {
        writer.ensureLance(table);
        writer.ensureParquet(table);
      }
    }
    return this;
  }
}
