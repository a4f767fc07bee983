package io.lanceidx.core.retention;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.history.NamedFiles;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.table.TableLocation;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Deletes a table's folder, file by file. */
public final class TableRemoval {
  private TableRemoval() {}

  /**
   * The versions go first, oldest first, so that no reader meets one that lacks its files. A write
   * that is under way finds its files gone, and fails. If it has already looked, its version goes
   * too.
   */
  public static void run(TableLocation table) {
    TableFiles files = TableFiles.toChange(table);
    boolean hasComeBack =
        Failures.call(
            "Can't drop Lance table " + table,
            table,
            () -> {
              Set<String> doomed = files.filesUnder("").keySet();
              List<String> manifests =
                  doomed.stream()
                      .filter(path -> versionOf(path) > 0)
                      .sorted(Comparator.comparingLong(TableRemoval::versionOf))
                      .toList();
              Set<String> rest = new HashSet<>(doomed);
              manifests.forEach(rest::remove);
              if (!manifests.isEmpty()) {
                files.deleteAll(manifests.subList(0, manifests.size() - 1));
                files.delete(manifests.get(manifests.size() - 1));
              }
              files.deleteAll(rest);
              return hasVersionThatNeeds(files, rest);
            });
    if (hasComeBack) {
      run(table);
    }
  }

  private static long versionOf(String path) {
    String prefix = ManifestNames.FOLDER + "/";
    return path.startsWith(prefix)
        ? ManifestNames.versionOf(path.substring(prefix.length())).orElse(0)
        : 0;
  }

  private static boolean hasVersionThatNeeds(TableFiles files, Set<String> deleted) {
    NamedFiles needed = new NamedFiles();
    files.filesUnder(ManifestNames.FOLDER).keySet().stream()
        .filter(path -> versionOf(path) > 0)
        .forEach(path -> needed.addOwn(new ManifestFile(files.readAll(path))));
    return deleted.stream().anyMatch(needed::holds);
  }
}
