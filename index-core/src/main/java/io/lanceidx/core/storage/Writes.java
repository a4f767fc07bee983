package io.lanceidx.core.storage;

import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Writes data files and deletion files, and commits nothing. */
public interface Writes {
  /**
   * For rows that make a new table, or replace all of an old one. Throws for a name or a type that
   * Lance does not take.
   *
   * @param format empty for one that gives back every value of the columns
   * @param primaryKey it is declared if the columns include it
   */
  WriteTarget newTable(
      TableLocation table,
      GivenColumns columns,
      Optional<FileFormat> format,
      List<List<String>> primaryKey);

  /** For more values of these columns of a table. Throws if one of them can't be written. */
  WriteTarget extending(CheckedVersion version, List<String> columns);

  /** The fragments, whose rows are to keep these stable ids, in order. */
  StagedFragments withRowIds(StagedFragments rows, long[] ids);

  /** Throws unless the given columns fit the target's. It touches no file before the first row. */
  RowWriter open(WriteTarget target, GivenColumns columns, int mostRowsPerFile);

  /**
   * Writes a fragment's deletion file anew, with these offsets added. It may fail without saying
   * so.
   */
  StagedDeletion delete(VersionId version, int fragment, RoaringBitmap offsets);
}
