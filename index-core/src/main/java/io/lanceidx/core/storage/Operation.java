package io.lanceidx.core.storage;

import io.lanceidx.core.format.Proto;
import io.lanceidx.core.table.VersionId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** What one commit does to a table. All files that it names have been written. */
public sealed interface Operation {
  /** There is nothing to commit. */
  record None() implements Operation {}

  /** Lance refuses it if the table was overwritten after {@code base}. */
  record Append(VersionId base, StagedFragments rows) implements Operation {}

  /** Deletes some rows, and adds others. Lance never moves one that adds rows past another such. */
  record Update(List<StagedDeletion> deletions, StagedFragments rows) implements Operation {}

  /**
   * Gives fragments the data files that their entries list. Indexes on the fields no longer cover
   * them.
   */
  record ReplaceColumns(List<Proto.FragmentEntry> fragments, Set<Integer> fieldIds)
      implements Operation {}

  /** Replaces the rows, columns and indexes, and sets some properties. */
  record Overwrite(WriteTarget target, StagedFragments rows, Map<String, String> properties)
      implements Operation {}

  /** Makes the table what it was in an earlier version. */
  record Restore(long version) implements Operation {}

  /** Sets properties, and the comments of fields by their ids. An empty value removes one. */
  record Describe(Map<String, Optional<String>> properties, Map<Integer, Optional<String>> comments)
      implements Operation {}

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
