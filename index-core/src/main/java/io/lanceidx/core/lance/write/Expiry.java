package io.lanceidx.core.lance.write;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.io.MissingFileException;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.TableLocation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.lance.Dataset;
import org.lance.Version;
import org.lance.cleanup.CleanupPolicy;
import org.lance.cleanup.RemovalStats;

/**
 * Removes old versions, with the files that only they use. The latest version and the tagged ones
 * stay. A file that no version uses may be a running write's, so Lance keeps it for a week.
 */
public record Expiry(TableLocation table) {
  private static final String INDEXES = "_indices/";

  /** What was removed. */
  public record Removed(long versions, long bytes) {}

  /** For the versions before this one. */
  public Removed run(long beforeVersion) {
    CleanupPolicy policy =
        CleanupPolicy.builder()
            .withBeforeVersion(beforeVersion)
            .withErrorIfTaggedOldVersions(false)
            .withDeleteUnverified(false)
            .withCleanReferencedBranches(false)
            .build();
    try (Dataset latest = Datasets.openLatest(table)) {
      CommitGuard.requireSafe(table, latest);
      return Datasets.call(
          "Can't expire the versions of Lance table " + table,
          table,
          () -> {
            // Lance looks at no file that is newer than the oldest version that it keeps, so one
            // old tag would keep them all.
            // What a branch needs, only Lance knows.
            boolean sweeps = !latest.tags().list().isEmpty() && latest.branches().list().isEmpty();
            Set<String> unused = sweeps ? filesOfAllVersions() : new HashSet<>();
            RemovalStats removed = latest.cleanupWithPolicy(policy);
            if (sweeps) {
              unused.removeAll(filesOfAllVersions());
            }
            return new Removed(
                removed.getOldVersions(),
                removed.getBytesRemoved() + unused.stream().mapToLong(this::delete).sum());
          });
    }
  }

  /**
   * Data files, deletion files and the folders of index segments. Throws if a manifest can't be
   * read.
   */
  private Set<String> filesOfAllVersions() {
    Set<String> files = new HashSet<>();
    try (Dataset latest = Datasets.openLatest(table)) {
      ManifestHistory history = CommitGuard.historyOf(table, latest);
      for (Version version : latest.listVersions()) {
        ManifestFile manifest = history.existing(version.getId());
        manifest.indexes().forEach(segment -> files.add(INDEXES + ManifestFile.uuidOf(segment)));
        manifest
            .fragments()
            .forEach(
                (id, fragment) -> {
                  manifest.filesOf(id).forEach(file -> files.add("data/" + file));
                  if (fragment.hasDeletionFile()) {
                    Proto.DeletionEntry deletions = fragment.getDeletionFile();
                    files.add(
                        Deletions.InFile.named(
                                id,
                                deletions.getReadVersion(),
                                deletions.getId(),
                                deletions.getKind() == 1 ? "bin" : "arrow")
                            .path());
                  }
                });
      }
    }
    return files;
  }

  /** Returns the bytes that it has freed, as far as they are known. */
  private long delete(String path) {
    TableFiles files = TableFiles.of(table).orElseThrow();
    if (path.contains("..")) {
      return 0;
    }
    try {
      if (path.startsWith(INDEXES)) {
        long bytes =
            files.listIfCheap(path).orElse(List.of()).stream()
                .mapToLong(name -> files.size(path + "/" + name))
                .sum();
        if (bytes > 0 || table.store() != TableLocation.Store.LOCAL) {
          Dataset.drop(table.resolve(path), S3Settings.lanceOptions(table));
        }
        return bytes;
      }
      long bytes = files.size(path);
      files.delete(path);
      return bytes;
    } catch (MissingFileException removedByLance) {
      return 0;
    }
  }
}
