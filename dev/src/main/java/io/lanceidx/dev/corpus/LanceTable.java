package io.lanceidx.dev.corpus;

import io.lanceidx.dev.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.lance.Dataset;
import org.lance.WriteParams.WriteMode;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/** Writes a recipe's Lance table with lance-core alone. */
public final class LanceTable {
  private LanceTable() {}

  /** Writes the table unless it is there. An interrupted write leaves nothing at that path. */
  public static void ensure(Recipe recipe, Path table) throws IOException {
    if (Files.exists(table)) {
      return;
    }
    Path draft = Path.of(table + ".draft");
    Folders.delete(draft);
    System.err.printf(Locale.ROOT, "Writing %,d rows to %s%n", recipe.rows(), table);
    try (BufferAllocator allocator = new RootAllocator()) {
      try (Dataset dataset = write(allocator, recipe, draft, 0, recipe.indexedRows())) {
        recipe.columns().forEach(column -> index(dataset, column));
      }
      if (recipe.appendedRows() > 0) {
        write(allocator, recipe, draft, recipe.indexedRows(), recipe.rows()).close();
      }
      try (Dataset dataset = Dataset.open().allocator(allocator).uri(draft.toString()).build()) {
        dataset.delete(Recipe.DELETED);
      }
    }
    Files.move(draft, table);
  }

  private static Dataset write(
      BufferAllocator allocator, Recipe recipe, Path table, long firstId, long endId)
      throws IOException {
    try (GeneratedRows rows = new GeneratedRows(allocator, recipe.columns(), firstId, endId)) {
      return Dataset.write()
          .allocator(allocator)
          .reader(rows)
          .uri(table.toString())
          .mode(firstId == 0 ? WriteMode.CREATE : WriteMode.APPEND)
          .maxRowsPerFile(recipe.rowsPerFragment())
          .execute();
    }
  }

  private static void index(Dataset dataset, Column column) {
    if (column.index() == Column.Index.NONE) {
      return;
    }
    String kind = column.index().name().toLowerCase(Locale.ROOT);
    System.err.printf("  %s index on %s%n", kind, column.name());
    IndexParams params =
        IndexParams.builder().setScalarIndexParams(ScalarIndexParams.create(kind)).build();
    dataset.createIndex(
        IndexOptions.builder(
                List.of(column.name()), IndexType.valueOf(column.index().name()), params)
            .withIndexName(column.name() + "_idx")
            .build());
  }
}
