package io.lanceidx.core.lance.namespace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.lance.read.DataReader;
import io.lanceidx.core.lance.write.DeletedRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The rows of a catalog's {@code __manifest} table: its namespaces, and the tables that are not
 * just folders at its top. They are read and removed here. Lance's own look-ups take {@code _} for
 * a wildcard, and a refused request for "no such table".
 */
record CatalogEntries(Optional<TableVersion> version, List<Entry> all) {
  static final String TABLE_NAME = "__manifest";

  private static final List<String> COLUMNS = List.of("object_id", "object_type", "location");
  private static final int BATCH_ROWS = 8192;
  private static final int MOST_ATTEMPTS = 20;

  /**
   * @param folder a table's, relative to the catalog's root unless it is a URI or starts with a
   *     slash
   */
  record Entry(List<String> id, String type, String folder, long rowAddress) {
    boolean isTable() {
      return type.equals("table");
    }

    boolean isNamespace() {
      return type.equals("namespace");
    }

    boolean isIn(List<String> namespace) {
      return id.size() > namespace.size() && id.subList(0, namespace.size()).equals(namespace);
    }
  }

  private record Key(String table, Instant committedAt) implements IndexCache.Key<List<Entry>> {
    @Override
    public long heapBytes(List<Entry> entries) {
      return 400L * entries.size();
    }
  }

  static CatalogEntries of(TableLocation root) {
    TableLocation table = root.below(TABLE_NAME);
    if (!SnapshotLoader.exists(table)) {
      return new CatalogEntries(Optional.empty(), List.of());
    }
    Snapshot snapshot = SnapshotLoader.load(table, VersionSelector.LATEST);
    return new CatalogEntries(
        Optional.of(snapshot.table()),
        IndexCache.shared()
            .get(
                new Key(table.identity(), snapshot.table().committedAt()),
                new ReadMetrics(),
                () -> read(snapshot)));
  }

  private static List<Entry> read(Snapshot snapshot) {
    List<Column> columns =
        Stream.concat(
                COLUMNS.stream()
                    .map(
                        name ->
                            snapshot
                                .table()
                                .column(List.of(name))
                                .orElseThrow(
                                    () ->
                                        new LanceIdxException(
                                            "%s is no catalog's list of tables: it has no column %s."
                                                .formatted(snapshot.table(), name)))),
                Stream.of(Column.ROW_ADDRESS))
            .toList();
    List<Entry> entries = new ArrayList<>();
    try (DataReader data = new DataReader(snapshot.table());
        BatchStream batches = data.scan(snapshot.fragments(), columns, BATCH_ROWS)) {
      batches.forEach(
          batch -> {
            for (int row = 0; row < batch.size(); row++) {
              entries.add(
                  new Entry(
                      List.of(text(batch, 0, row).split("\\$", -1)),
                      text(batch, 1, row),
                      text(batch, 2, row),
                      ((ColumnValues.Longs) batch.columns().get(3)).values()[row]));
            }
          });
    }
    return List.copyOf(entries);
  }

  private static String text(Batch batch, int column, int row) {
    return batch.columns().get(column).get(row) instanceof Value.Bytes bytes
        ? new String(bytes.value(), UTF_8)
        : "";
  }

  Optional<Entry> table(List<String> id) {
    return all.stream().filter(entry -> entry.isTable() && entry.id().equals(id)).findAny();
  }

  /** The last names of the entries directly in a namespace. */
  Stream<String> namesIn(List<String> namespace, Predicate<Entry> kind) {
    return all.stream()
        .filter(kind)
        .filter(entry -> entry.isIn(namespace) && entry.id().size() == namespace.size() + 1)
        .map(entry -> entry.id().get(namespace.size()));
  }

  /** Removes the entries that pass the test, in one commit, and returns them. */
  static List<Entry> remove(TableLocation root, Predicate<Entry> doomed) {
    for (int attempt = 1; ; attempt++) {
      CatalogEntries entries = of(root);
      List<Entry> removed = entries.all.stream().filter(doomed).toList();
      DeletedRows rows = new DeletedRows();
      removed.forEach(entry -> rows.add(entry.rowAddress()));
      try {
        entries.version.ifPresent(rows::commit);
        return removed;
      } catch (LanceIdxException failure) {
        // Lance compacts this table with each entry that it adds.
        if (attempt == MOST_ATTEMPTS || of(root).version.equals(entries.version)) {
          throw failure;
        }
      }
    }
  }
}
