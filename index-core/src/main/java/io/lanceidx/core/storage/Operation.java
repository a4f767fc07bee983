package io.lanceidx.core.storage;

import io.lanceidx.core.table.VersionId;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** What one commit does to a table. All files that it names have been written. */
public sealed interface Operation {
  /** There is nothing to commit. */
  record None() implements Operation {}

  /** Lance refuses it if the table was overwritten after {@code base}. */
  record Append(VersionId base, StagedFragments rows) implements Operation {}

  /** Deletes some rows, and adds others. */
  record Update(List<StagedDeletion> deletions, StagedFragments rows) implements Operation {}

  /** Replaces the rows, columns and indexes. */
  record Overwrite(WriteTarget target, StagedFragments rows) implements Operation {}

  /** Sets the next fragment ids aside. */
  record ReserveIds(int count) implements Operation {}

  /**
   * Puts fragments in place of others with the same rows. They get reserved ids from {@code
   * firstId} on, or new ones if that is 0.
   */
  record Rewrite(List<Rewrites.Merged> merges, int firstId) implements Operation {}

  record ReplaceSegments(Set<UUID> removed, List<StagedSegment> added) implements Operation {}

  /** The schema is Arrow's, as JSON. */
  record ReplaceSchema(String schema) implements Operation {}
}
