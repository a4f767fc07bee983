package io.lanceidx.core.table;

import io.lanceidx.core.LanceIdxException;
import java.io.Serializable;
import java.time.Instant;
import java.util.Optional;

/**
 * Names one version of one table.
 *
 * @param committedAt tells it from the version of the same number in a table that was dropped and
 *     recreated at the same path
 */
public record VersionId(TableLocation location, long number, Instant committedAt)
    implements Serializable {
  /** Throws unless this is what the store has under its number now. */
  public void requireStill(Optional<VersionId> found) {
    if (found.isEmpty()) {
      throw new LanceIdxException(
          "Version %d of Lance table %s is gone: it was cleaned up, or the table was dropped, after the query chose it. Read the table again."
              .formatted(number, location));
    }
    if (!found.get().equals(this)) {
      throw new LanceIdxException(
          "Lance table %s was dropped and recreated after the query chose its version %d. Read the table again."
              .formatted(location, number));
    }
  }
}
