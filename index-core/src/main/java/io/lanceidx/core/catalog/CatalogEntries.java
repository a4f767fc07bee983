package io.lanceidx.core.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.change.Head;
import io.lanceidx.core.change.UpdateRows;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.DataReader;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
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
record CatalogEntries(List<Entry> all) {
  static final String TABLE_NAME = "__manifest";

  private static final List<String> COLUMNS = List.of("object_id", "object_type", "location");
  private static final int BATCH_ROWS = 8192;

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

  private record Key(String table, Instant committedAt) implements ReadCache.Key<List<Entry>> {
    @Override
    public long heapBytes(List<Entry> entries) {
      return 400L * entries.size();
    }
  }

  static CatalogEntries of(Engine engine, TableLocation root) {
    return new CatalogEntries(
        Head.latest(engine, root.below(TABLE_NAME)).map(CatalogEntries::in).orElse(List.of()));
  }

  private static List<Entry> in(Head version) {
    return version
        .engine()
        .cache()
        .get(
            new Key(version.table().identity(), version.id().committedAt()),
            new ReadMetrics(),
            () -> read(version.engine(), version.snapshot()));
  }

  private static List<Entry> read(Engine engine, Snapshot snapshot) {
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
    try (DataReader data = engine.storage().reads().data(snapshot.table());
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
  static List<Entry> remove(Engine engine, TableLocation root, Predicate<Entry> doomed) {
    Removal removal = new Removal(root.below(TABLE_NAME), doomed, new ArrayList<>());
    Committer.commit(engine, removal);
    return removal.found();
  }

  /**
   * Each attempt finds the entries anew, since Lance compacts this table with each one that it
   * adds.
   */
  private record Removal(TableLocation table, Predicate<Entry> doomed, List<Entry> found)
      implements Change {
    @Override
    public Operation planOn(Head latest) {
      found.clear();
      in(latest).stream().filter(doomed).forEach(found::add);
      DeletedRows rows = new DeletedRows();
      found.forEach(entry -> rows.add(entry.rowAddress()));
      return UpdateRows.deleting(latest.snapshot().table(), rows).planOn(latest);
    }

    @Override
    public Operation planOnNothing() {
      return new Operation.None();
    }
  }
}
