package io.lanceidx.core.change;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.DeletionVectors;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.VersionId;
import java.io.Serializable;
import org.roaringbitmap.RoaringBitmap;

/** The rows to delete from one fragment of one version. A task can write their file. */
public record FragmentDeletion(VersionId version, Fragment fragment, RoaringBitmap offsets)
    implements Serializable {
  /**
   * Writes the fragment's new deletion file, and reads it back. Throws if one of the rows is
   * deleted already.
   */
  public StagedDeletion write(Engine engine) {
    int left = fragment.liveRows() - offsets.getCardinality();
    StagedDeletion staged =
        offsets.getCardinality() == fragment.physicalRows()
            ? StagedDeletion.ofAllRows(fragment.id())
            : engine.storage().writes().delete(version, fragment.id(), offsets);
    TableFiles files = TableFiles.toChange(version.location());
    try {
      if (staged.liveRows() != left) {
        throw UpdateRows.conflict(version.location());
      }
      staged.path().ifPresent(path -> readBack(path, files, left));
      return staged;
    } catch (RefusedChangeException refusal) {
      staged.path().ifPresent(files::delete);
      throw refusal;
    }
  }

  /** Lance does not report a small write that fails. */
  private void readBack(String path, TableFiles files, int left) {
    Fragment after =
        new Fragment(
            fragment.id(),
            fragment.physicalRows(),
            left,
            fragment.dataFiles(),
            fragment.rewrittenInPlace(),
            new Deletions.InFile(path));
    try {
      DamagedFileException.check(
          DeletionVectors.parse(path, files.readAll(path), after)
              .contains(offsets.toMutableRoaringBitmap()),
          "it lacks some of the rows");
    } catch (UnusableFileException problem) {
      throw new RefusedChangeException(
          version.location(),
          "its new deletion file does not read back, as %s. Its disk may be full. Nothing was deleted"
              .formatted(problem.getMessage()));
    }
  }
}
