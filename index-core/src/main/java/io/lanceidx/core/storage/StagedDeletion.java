package io.lanceidx.core.storage;

import io.lanceidx.core.table.Deletions;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A fragment with fewer rows, as a commit is to record it.
 *
 * @param file its new deletion file; null if no row is left, so that the fragment goes
 */
public record StagedDeletion(int fragment, int liveRows, @Nullable File file)
    implements Serializable {
  /** The parts of a deletion file's name. */
  public record File(long readVersion, long id, String suffix) implements Serializable {}

  public static StagedDeletion ofAllRows(int fragment) {
    return new StagedDeletion(fragment, 0, null);
  }

  /** Under the table's root. */
  public Optional<String> path() {
    return Optional.ofNullable(file)
        .map(
            name ->
                Deletions.InFile.named(fragment, name.readVersion(), name.id(), name.suffix())
                    .path());
  }
}
