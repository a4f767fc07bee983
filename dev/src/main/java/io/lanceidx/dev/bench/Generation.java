package io.lanceidx.dev.bench;

import io.lanceidx.dev.corpus.LanceTable;
import io.lanceidx.dev.corpus.ParquetTwin;
import io.lanceidx.dev.corpus.Recipe;
import io.lanceidx.dev.corpus.Twins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes a table and its twin in a JVM of their own, whose memory is free before timing starts. */
record Generation(Recipe recipe, Twins table) implements ChildJvm.Job<Twins> {
  /** The recipe's table in a corpus folder, written now if it is not there. */
  static Twins ensure(Recipe recipe, Path corpus) throws IOException, InterruptedException {
    Twins table = recipe.in(corpus);
    if (table.exist()) {
      return table;
    }
    Files.createDirectories(corpus);
    return new ChildJvm(
            "Generating " + recipe.name(),
            ClassPaths.own(),
            List.of("-Xmx2g"),
            ChildJvm.TWO_LANCE_THREADS)
        .call(new Generation(recipe, table), Twins.class);
  }

  @Override
  public Twins call() throws IOException {
    LanceTable.ensure(recipe, Path.of(table.lance()));
    ParquetTwin.ensure(recipe, Path.of(table.parquet()));
    return table;
  }
}
