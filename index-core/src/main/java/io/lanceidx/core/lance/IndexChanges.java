package io.lanceidx.core.lance;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.core.value.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;
import org.lance.index.scalar.ScalarIndexParams;

/** Has Lance change the indexes of a table's latest version. Each call is one commit. */
public final class IndexChanges {
  private IndexChanges() {}

  /** The kinds that Lance can build on a column and queries can use, or why there is none. */
  public static Outcome<List<IndexKind>> kindsFor(TableVersion table, Column column) {
    try (Dataset dataset = Datasets.open(table)) {
      Optional<String> oddity = StoredForms.oddity(dataset.getSchema(), column);
      if (oddity.isPresent()) {
        return Outcome.declined("it " + oddity.get() + ". Overwrite the table to store it plainly");
      }
    }
    if (column.type().isOrdered()) {
      return Outcome.accepted(List.of(IndexKind.BITMAP, IndexKind.BTREE));
    }
    return column.type() instanceof ColumnType.ListOf list && list.element().isOrdered()
        ? Outcome.accepted(List.of(IndexKind.LABEL_LIST))
        : Outcome.declined(
            "its values have no order. Index a scalar, a field of a struct or a list of scalars");
  }

  /**
   * Builds an index from the stored column, in place of any that has this name. Doing it twice does
   * no harm.
   */
  public static void build(TableLocation table, String name, Column column, IndexKind kind) {
    change(
        table,
        "build index '%s' on column %s".formatted(name, column),
        dataset -> {
          ScalarIndexParams scalar = ScalarIndexParams.create(kind.toString().replace("_", ""));
          IndexParams params = IndexParams.builder().setScalarIndexParams(scalar).build();
          dataset.createIndex(
              IndexOptions.builder(
                      List.of(column.toString()), IndexType.valueOf(kind.name()), params)
                  .withIndexName(name)
                  .replace(true)
                  .build());
        });
  }

  /** Whether the table's history is one in which {@link #extend} leaves an index stale. */
  public static boolean extendingIsUnsafe(TableLocation table) {
    try (Dataset dataset = Datasets.open(table, VersionSelector.LATEST)) {
      return dataset.hasStableRowIds()
          || ManifestFragments.of(dataset, dataset.getVersion()).rewrittenInPlace();
    }
  }

  /** Adds the fragments that an index of any type lacks, and keeps what it holds. */
  public static void extend(TableLocation table, String name) {
    change(
        table,
        "extend index '%s'".formatted(name),
        dataset ->
            dataset.optimizeIndices(OptimizeOptions.builder().indexNames(List.of(name)).build()));
  }

  public static void drop(TableLocation table, String name) {
    change(table, "drop index '%s'".formatted(name), dataset -> dataset.dropIndex(name));
  }

  private static void change(TableLocation table, String what, Consumer<Dataset> change) {
    Dataset dataset = Datasets.open(table, VersionSelector.LATEST);
    try (dataset) {
      change.accept(dataset);
    } catch (Exception error) { // Native code throws IOException without declaring it.
      throw Datasets.failure("Can't %s of Lance table %s".formatted(what, table), table, error);
    }
  }
}
