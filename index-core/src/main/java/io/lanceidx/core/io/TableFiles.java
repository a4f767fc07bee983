package io.lanceidx.core.io;

import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * The files under one table's root. lance-core has no call for a file's size or its raw bytes.
 *
 * <p>Paths are relative to the root. Each call throws {@link MissingFileException} if the store
 * says that there is no such file, and {@link FailedReadException} if it says nothing useful.
 */
public interface TableFiles {
  /**
   * Empty for a store that is neither local nor S3, if Hadoop has no file system for it or would
   * need vended credentials.
   */
  static Optional<TableFiles> of(TableLocation table) {
    return switch (table.store()) {
      case LOCAL -> Optional.of(new LocalFiles(Path.of(table.uri())));
      case S3 -> Optional.of(new S3Files(table));
      case OTHER ->
          table.vendedOptions().isEmpty() ? HadoopFiles.ifInstalled(table) : Optional.empty();
    };
  }

  /** For a change, which is refused where the files can't be reached. */
  static TableFiles toChange(TableLocation table) {
    return of(table.requireUnmanaged())
        .orElseThrow(
            () ->
                new RefusedChangeException(
                    table,
                    "its files can't be checked for what a change would erase. Install Hadoop's file system for this store. That can't use credentials that a catalog service vends"));
  }

  /** The names in a folder: all of them, or else the first in the store's order. */
  record Listing(List<String> names, boolean isComplete) {}

  long size(String path);

  /** Exactly {@code length} bytes, which must lie within the file. */
  byte[] read(String path, long position, int length);

  default byte[] readAll(String path) {
    return read(path, 0, Math.toIntExact(size(path)));
  }

  /** Makes or replaces a small file. A reader sees all of it or none. */
  void write(String path, byte[] bytes);

  /** The names directly in a folder, those of folders with a slash at their end. "" is the root. */
  List<String> list(String folder);

  /**
   * The size of each file at any depth of a folder, by its path. An empty folder may be among them,
   * with a slash at its end.
   */
  default Map<String, Long> filesUnder(String folder) {
    String prefix = folder.isEmpty() ? "" : folder + "/";
    Map<String, Long> files = new TreeMap<>();
    for (String name : list(folder)) {
      String path = prefix + name;
      if (name.endsWith("/")) {
        Map<String, Long> inside = filesUnder(path.substring(0, path.length() - 1));
        files.putAll(inside.isEmpty() ? Map.of(path, 0L) : inside);
      } else {
        sizeIfPresent(path).ifPresent(bytes -> files.put(path, bytes));
      }
    }
    return files;
  }

  default OptionalLong sizeIfPresent(String path) {
    try {
      return OptionalLong.of(size(path));
    } catch (MissingFileException absent) {
      return OptionalLong.empty();
    }
  }

  /**
   * Deletes one file or empty folder, if it is there. On a local disk, it also removes the folders
   * that this leaves empty, up to and including the root.
   */
  void delete(String path);

  /** Many at once. */
  default void deleteAll(Collection<String> paths) {
    Prefetch.map(
        paths,
        path -> {
          delete(path);
          return path;
        });
  }

  /** A read of fewer bytes than this takes about as long as a read of this many. */
  default int cheapReadBytes() {
    return 4 << 20;
  }

  /**
   * A number that changes when something rewrites the file. Lance never does, so this is 0 wherever
   * asking would cost a request.
   */
  default long changeStamp(String path) {
    return 0;
  }

  /** What one request shows of a folder, where that is cheaper than having Lance open the table. */
  default Optional<Listing> listIfCheap(String folder) {
    return Optional.empty();
  }
}
