package io.lanceidx.core.change;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.Map;
import java.util.Optional;

/**
 * Replaces all rows, those that others have added since {@code base} too. The columns stay, and so
 * do the indexes, which then cover nothing.
 */
public record ReplaceRows(TableVersion base, StagedFragments rows) implements Change {
  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    if (!latest.takesFilesFor(base)) {
      throw latest.refusal(
          "its schema was changed while the rows were written. Nothing was replaced. Run the statement again");
    }
    rows.requireWhole(table());
    return new Operation.Update(
        latest.manifest().fragments().keySet().stream().map(StagedDeletion::ofAllRows).toList(),
        rows);
  }

  /** Rows that landed in the last instant, such as those of another overwrite, are still there. */
  @Override
  public Optional<Correction> correctionOf(ManifestFile planned, ManifestFile landed) {
    return Optional.of(StrayRows.beside(table(), landed, rows))
        .filter(StrayRows::exist)
        .map(stray -> new Correction(stray, version -> Optional.empty()));
  }

  @Override
  public Map<String, String> notes() {
    return rows.size() == 0 ? Map.of() : CommitNotes.ofOperation("overwrite");
  }

  @Override
  public void discard() {
    rows.discard(table());
  }
}
