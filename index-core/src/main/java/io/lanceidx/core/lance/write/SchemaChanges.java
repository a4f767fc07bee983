package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.Dataset;
import org.lance.schema.ColumnAlteration;

/** Has Lance add, drop or rename columns. Each call is one commit, and rewrites no data file. */
public record SchemaChanges(TableVersion base) {
  private static final int MOST_ATTEMPTS = 20;

  /** The table's rows get NULL in the new columns. */
  public void add(List<Field> columns) {
    commit(
        dataset -> dataset.addColumns(columns),
        table ->
            columns.stream()
                .allMatch(
                    field ->
                        table
                            .column(List.of(field.getName()))
                            .map(Column::type)
                            .equals(Optional.of(WriteTarget.typeOf(field)))));
  }

  /** Their indexes go with them. */
  public void drop(List<Column> columns) {
    commit(
        dataset -> dataset.dropColumns(columns.stream().map(Column::toString).toList()),
        table -> columns.stream().allMatch(column -> table.column(column.path()).isEmpty()));
  }

  public void rename(Column column, String name) {
    List<String> path = new ArrayList<>(column.path());
    path.set(path.size() - 1, name);
    commit(
        dataset ->
            dataset.alterColumns(
                List.of(new ColumnAlteration.Builder(column.toString()).rename(name).build())),
        table -> table.column(column.path()).isEmpty() && table.column(path).isPresent());
  }

  /**
   * If the store's reply is lost, Lance takes its own commit for a rival's. The schema then tells.
   */
  private void commit(Consumer<Dataset> change, Predicate<TableVersion> hasLanded) {
    TableLocation table = base.location();
    ManifestFile planned = CommitGuard.manifestOf(base);
    for (int attempt = 1; ; attempt++) {
      try (Dataset latest = Datasets.openLatest(table)) {
        CommitGuard.requireChangeable(table, latest);
        if (!CommitGuard.manifestOf(table, latest).hasFieldsOf(planned)) {
          throw CommitGuard.refusal(
              table, "another writer has just changed its columns. Run the statement again");
        }
        try {
          Datasets.call(
              "Can't change the columns of Lance table " + table,
              table,
              Executors.callable(() -> change.accept(latest)));
          return;
        } catch (LanceIdxException failure) {
          if (hasLanded.test(SnapshotLoader.load(table, VersionSelector.LATEST).table())) {
            return;
          }
          if (!Committer.isLostRace(failure) || attempt == MOST_ATTEMPTS) {
            throw failure;
          }
        }
      }
      Committer.pause(attempt);
    }
  }
}
