package io.lanceidx.core.change;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;

/** A commit that comes just after a DROP TABLE brings the table back, without its files. */
record DroppedTable(Engine engine, TableLocation table) {
  /**
   * Removes the version, and throws, if it has neither the version before it nor its last data
   * file.
   */
  void takeBack(long version) {
    TableFiles files = TableFiles.of(table).orElse(null);
    try {
      if (files == null || hasPast(files, version) || hasLastFile(files, version)) {
        return;
      }
    } catch (FailedReadException unsure) {
      return; // To fail now would invite a second commit.
    }
    ManifestNames.pathsOf(version).forEach(files::delete);
    throw new RefusedChangeException(table, "it was dropped meanwhile");
  }

  private static boolean hasPast(TableFiles files, long version) {
    return version > 1
        && ManifestNames.pathsOf(version - 1).stream()
            .anyMatch(path -> files.sizeIfPresent(path).isPresent());
  }

  private boolean hasLastFile(TableFiles files, long version) {
    return Committer.landedManifest(engine, table, version).stream()
        .flatMap(landed -> landed.content().getFragmentsList().stream())
        .flatMap(fragment -> fragment.getFilesList().stream())
        .filter(file -> !file.hasBase())
        .reduce((earlier, later) -> later)
        .map(last -> files.sizeIfPresent("data/" + last.getPath()).isPresent())
        .orElse(true);
  }
}
