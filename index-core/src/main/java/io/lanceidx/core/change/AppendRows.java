package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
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
    Head head = Head.at(engine, base);
    return engine
        .storage()
        .writes()
        .extending(new CheckedVersion(base, head.manifest(), head.requireChangeable()));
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
    ManifestFile written = latest.earlier(base).manifest();
    latest.requireChangeable();
    if (!latest.manifest().hasFieldsOf(written)) {
      throw schemaChanged("Nothing was appended");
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
  public void discard() {
    rows.discard(table());
  }

  private LanceIdxException schemaChanged(String outcome) {
    return new LanceIdxException(
        "Can't append to Lance table %s: its schema was changed while the rows were written. %s. Run the append again."
            .formatted(table(), outcome));
  }
}
