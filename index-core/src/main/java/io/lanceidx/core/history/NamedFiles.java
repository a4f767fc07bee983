package io.lanceidx.core.history;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.table.IndexSegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The files that a manifest names, by their paths under a table's root. */
public final class NamedFiles {
  /** The folders in which they lie. */
  public static final List<String> FOLDERS =
      List.of("data", "_deletions", "_indices", "_transactions");

  /** A file, or a folder that stands for all files in it. */
  private final Set<String> paths = new HashSet<>();

  /** Blobs of file format 2.2 lie in a folder beside their data file. */
  public static String blobFolderOf(String dataFile) {
    return "data/" + dataFile.replaceFirst("\\.lance$", "");
  }

  /** Adds those that lie under the manifest's own root. */
  public void addOwn(ManifestFile manifest) {
    add(manifest, hasBase -> !hasBase);
  }

  /**
   * Adds them all, wherever they are said to lie. The manifest of a branch spells its table's root
   * as the branch's maker did, so only a file's random name tells whose it is.
   */
  public void addAll(ManifestFile manifest) {
    add(manifest, hasBase -> true);
  }

  private void add(ManifestFile manifest, Predicate<Boolean> wanted) {
    for (Proto.FragmentEntry fragment : manifest.content().getFragmentsList()) {
      for (Proto.DataFileEntry file : fragment.getFilesList()) {
        if (wanted.test(file.hasBase())) {
          paths.add("data/" + file.getPath());
          paths.add(blobFolderOf(file.getPath()));
          // Another base may be this table's data folder under any spelling.
          if (file.hasBase()) {
            paths.add("data/" + file.getPath().substring(file.getPath().lastIndexOf('/') + 1));
          }
        }
      }
      if (fragment.hasDeletionFile() && wanted.test(fragment.getDeletionFile().hasBase())) {
        paths.add(ManifestFile.deletionFileOf(fragment));
      }
    }
    manifest.indexes().stream()
        .filter(index -> wanted.test(index.hasBase()))
        .forEach(index -> paths.add(IndexSegment.folderOf(ManifestFile.uuidOf(index))));
    paths.add("_transactions/" + manifest.transactionFile());
  }

  /** For the path of a file in one of the {@link #FOLDERS}, as a listing gives it. */
  public boolean holds(String path) {
    int folderEnd = path.indexOf('/', path.indexOf('/') + 1);
    return paths.contains(path) || (folderEnd > 0 && paths.contains(path.substring(0, folderEnd)));
  }
}
