package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Replaces a table's rows, columns and indexes, or makes the table. Its other properties stay. */
public record ReplaceTable(WriteTarget target, StagedFragments rows, Map<String, String> properties)
    implements Change {
  /**
   * What the rows are to be written for. Throws if the commit would be refused. A table that is
   * there keeps its primary key, if it keeps those columns.
   */
  public static WriteTarget targetAt(
      Engine engine, TableLocation table, GivenColumns columns, Optional<FileFormat> format) {
    if (columns.type().fields().isEmpty()) {
      throw new LanceIdxException(
          "Can't write to Lance table %s: the DataFrame has no columns.".formatted(table));
    }
    List<List<String>> key =
        Head.latest(engine, table)
            .flatMap(ReplaceTable::requireReplaceable)
            .map(ManifestFile::primaryKey)
            .orElse(List.of());
    return engine.storage().writes().newTable(table, columns, format, key);
  }

  /** Nothing but the history stays, so it may go unchecked where no check is possible. */
  private static Optional<ManifestFile> requireReplaceable(Head latest) {
    return TableFiles.of(latest.table())
        .map(
            any -> {
              Head.requireKnownFeatures(latest.table(), latest.manifest());
              latest.requireNoMemWal();
              return latest.manifest();
            });
  }

  @Override
  public TableLocation table() {
    return target.location();
  }

  @Override
  public Operation planOn(Head latest) {
    requireReplaceable(latest);
    return planOnNothing();
  }

  @Override
  public Operation planOnNothing() {
    rows.requireWhole(table());
    return new Operation.Overwrite(target, rows, properties);
  }

  @Override
  public void discard() {
    rows.discard(table());
  }
}
