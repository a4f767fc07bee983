package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Adds rows. It lands beside other appends, and fails if the table was replaced, or its schema
 * changed, since {@code base}.
 */
public record AppendRows(TableVersion base, StagedFragments rows) implements Change {
  /**
   * What the rows are to be written for. Throws if the table, its format or one of its columns
   * can't be written.
   */
  public static WriteTarget targetIn(Engine engine, TableVersion base) {
    return targetIn(engine, base, base.schema().names());
  }

  /** The same for new values of some columns. */
  public static WriteTarget targetIn(Engine engine, TableVersion base, List<String> columns) {
    Head head = Head.at(engine, base);
    return engine
        .storage()
        .writes()
        .extending(new CheckedVersion(base, head.manifest(), head.requireChangeable()), columns);
  }

  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    if (rows.size() == 0) {
      return new Operation.None();
    }
    if (!latest.takesFilesFor(base)) {
      throw schemaChanged("Nothing was written");
    }
    rows.requireWhole(table());
    return new Operation.Append(base.id(), rows);
  }

  @Override
  public Optional<Correction> correctionOf(ManifestFile planned, ManifestFile landed) {
    return Optional.of(
            new Correction(
                StrayRows.among(table(), landed, rows),
                undone ->
                    Optional.of(
                        schemaChanged(
                            "Its rows landed as version %d, and version %d removed them"
                                .formatted(landed.version(), undone)))))
        .filter(any -> !landed.hasFieldsOf(planned));
  }

  @Override
  public Map<String, String> notes() {
    return CommitNotes.ofOperation("append");
  }

  @Override
  public void discard() {
    rows.discard(table());
  }

  private LanceIdxException schemaChanged(String outcome) {
    return new LanceIdxException(
        "Can't add rows to Lance table %s: its schema was changed while they were written. %s. Run the statement again."
            .formatted(table(), outcome));
  }
}
