package io.lanceidx.core.table;

import java.io.Serializable;
import java.util.UUID;

/**
 * An index segment that serves a column.
 *
 * @param rows how many rows the fragments that it covers have
 * @param risk whether the table's history is one in which Lance has left indexes stale
 */
public record IndexBinding(
    Column column, String name, UUID uuid, IndexKind kind, long rows, RowIds rowIds, Risk risk)
    implements Serializable {

  /** How the segment's files name a row. */
  public enum RowIds {
    /** By its address. */
    ADDRESSES,
    /** By its address, or by one that it had before a compaction. */
    REMAPPED,
    /** By a logical id that says nothing of where it is. */
    STABLE
  }

  public enum Risk {
    NONE_SEEN,
    /** Stable row ids, or a column rewritten in place. */
    MAY_BE_STALE
  }

  /** The path of one of the segment's files under the table's root. */
  public String file(String fileName) {
    return IndexSegment.folderOf(uuid) + "/" + fileName;
  }
}
