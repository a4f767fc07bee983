package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * One change of one table, whose files are written. The {@link Committer} lands it as one version,
 * or not at all.
 */
public interface Change {
  /**
   * A second change that mends what the first has done, and what to throw afterwards, given the
   * version that it made.
   */
  record Correction(Change change, LongFunction<Optional<LanceIdxException>> failure) {}

  TableLocation table();

  /**
   * What to commit on the latest version. Throws if the change no longer fits. It is asked again
   * for each attempt.
   */
  Operation planOn(Head latest);

  /** The same, where there is no table. */
  default Operation planOnNothing() {
    throw table().noTable();
  }

  /**
   * Lance looks for the latest version once more after {@link #planOn}, and can't be told not to.
   * This is asked when another commit has landed in that instant, and ours after it.
   *
   * @param planned the version that the change was planned on
   */
  default Optional<Correction> correctionOf(ManifestFile planned, ManifestFile landed) {
    return Optional.empty();
  }

  /** What its version records besides the operation, in the form of {@link CommitNotes}. */
  default Map<String, String> notes() {
    return Map.of();
  }

  /** Deletes its files. It is called only when it is certain that no version names them. */
  default void discard() {}
}
