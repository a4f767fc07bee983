package io.lanceidx.core.storage;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import java.util.Map;
import java.util.UUID;

/**
 * Makes one attempt to commit. Lance moves the operation past the commits since its version, unless
 * it sees a conflict with them. Both calls return the new version's number.
 */
public interface Commits {
  /**
   * Lance has turned the operation down, or another writer took its version. It won't land later.
   */
  final class Rejected extends LanceIdxException {
    private static final long serialVersionUID = 1L;

    public Rejected(String message) {
      super(message);
    }
  }

  /** A request failed. The store may have kept the version all the same, or may yet do so. */
  final class StoreFailed extends LanceIdxException {
    private static final long serialVersionUID = 1L;

    public StoreFailed(String message) {
      super(message);
    }
  }

  /** The new version records the id and the notes. */
  long commit(VersionId latest, Operation operation, UUID id, Map<String, String> notes);

  /** For a table that has no version yet. The store lets only one writer make the first. */
  long commitFirst(TableLocation table, Operation operation, UUID id, Map<String, String> notes);
}
