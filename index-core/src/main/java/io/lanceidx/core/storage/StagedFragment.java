package io.lanceidx.core.storage;

import io.lanceidx.core.format.Proto;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fragment whose files are written, and which has no id yet.
 *
 * @param lineage present for moved rows of a table with stable row ids
 */
public record StagedFragment(List<File> files, long rows, @Nullable Lineage lineage)
    implements Serializable {
  /** A file in the table's {@code data} folder, as a manifest lists it. */
  public record File(
      String name,
      List<Integer> fieldIds,
      List<Integer> columnNumbers,
      int majorVersion,
      int minorVersion,
      long bytes)
      implements Serializable {
    public Proto.DataFileEntry toEntry() {
      return Proto.DataFileEntry.newBuilder()
          .setPath(name)
          .addAllFieldIds(fieldIds)
          .addAllColumnNumbers(columnNumbers)
          .setMajorVersion(majorVersion)
          .setMinorVersion(minorVersion)
          .setSize(bytes)
          .build();
    }
  }

  /**
   * Each row's id, and the versions that made it and last changed it, as a manifest encodes them.
   * The versions are empty where the commit is to give them.
   */
  public record Lineage(Value.Bytes ids, Value.Bytes created, Value.Bytes updated)
      implements Serializable {}
}
