package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;

/**
 * Makes a new version with the rows, columns, indexes and properties of an earlier one. It writes
 * no data.
 */
public record RestoreVersion(TableVersion wanted) implements Change {
  /** Returns the new version, or the wanted one if that is the latest. */
  public static long run(Engine engine, TableVersion wanted) {
    long version = Committer.commit(engine, new RestoreVersion(wanted));
    TableLocation table = wanted.location();
    // An expiry that has not seen the new version deletes the files of the old one.
    if (version != wanted.version()
        && engine.storage().versions().numbered(table, wanted.version()).isEmpty()) {
      boolean isLatest = engine.snapshots().find(table, VersionSelector.LATEST).number() == version;
      if (isLatest) {
        Committer.commit(
            engine,
            new RestoreVersion(
                engine.snapshots().load(table, new VersionSelector.Numbered(version - 1)).table()));
      }
      throw new LanceIdxException(
          "Version %d of Lance table %s expired while it was restored, so version %d may lack files. %s"
              .formatted(
                  wanted.version(),
                  table,
                  version,
                  isLatest
                      ? "The table has the rows again that it had before."
                      : "Others have written since: restore the version before it."));
    }
    return version;
  }

  @Override
  public TableLocation table() {
    return wanted.location();
  }

  @Override
  public Operation planOn(Head latest) {
    Head earlier = latest.earlier(wanted);
    if (earlier.id().equals(latest.id())) {
      return new Operation.None();
    }
    Head.requireKnownFeatures(table(), latest.manifest());
    latest.requireNoMemWal();
    earlier.requireSafe();
    earlier.requireNoMemWal();
    // Only the history before it shows that a column is spoiled.
    wanted.requireUnspoiled();
    return new Operation.Restore(wanted.version());
  }
}
