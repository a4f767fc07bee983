package io.lanceidx.core.storage;

import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableVersion;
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

  /** For new values of the target's columns, which are some of the table's. */
  ColumnWriter openColumns(
      CheckedVersion version, Fragment fragment, WriteTarget target, GivenColumns columns);

  /**
   * Throws if one of the rows holds more than its values in Spark tell, so that writing those back
   * would change it.
   */
  void requireExactValues(TableVersion table, long[] rowIds);

  /** Throws unless every fragment still reads as it should under the new schema. */
  Operation edit(CheckedVersion version, SchemaEdit edit);
}
