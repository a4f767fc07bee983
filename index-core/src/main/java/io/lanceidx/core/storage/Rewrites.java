package io.lanceidx.core.storage;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * Gives stored rows a new place or new columns, and shows that they read as before. It commits
 * nothing.
 */
public interface Rewrites {
  /** A merge and its new fragments. */
  record Merged(FragmentMerge merge, StagedFragments result) implements Serializable {}

  /** The new fragments, and why some of the old ones stay as they are. */
  record Result(List<Merged> merged, List<String> leftAlone) implements Serializable {}

  /** Why {@link #merge} would spoil the table's columns, if it would. */
  Optional<String> whyNoMerge(CheckedVersion version);

  /**
   * Writes the live rows of some fragments anew, reads the new files back, and compares every
   * column.
   */
  Result merge(CheckedVersion version, FragmentMerge merge, Runnable checkCancelled);

  /** Throws unless every fragment still reads as it should under the new schema. */
  Operation edit(CheckedVersion version, SchemaEdit edit);
}
