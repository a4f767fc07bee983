package io.lanceidx.core.io;

import io.lanceidx.core.table.TableLocation;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The files under one table's root. lance-core has no call for a file's size or its raw bytes.
 *
 * <p>Paths are relative to the root. Each call throws {@link MissingFileException} if the store
 * says that there is no such file, and {@link FailedReadException} if it says nothing useful.
 */
public interface TableFiles {
  /** Empty for a store that is neither local nor S3, and for which Hadoop has no file system. */
  static Optional<TableFiles> of(TableLocation table) {
    return switch (table.store()) {
      case LOCAL -> Optional.of(new LocalFiles(Path.of(table.uri())));
      case S3 -> Optional.of(new S3Files(table));
      case OTHER -> HadoopFiles.ifInstalled(table);
    };
  }

  long size(String path);

  /** Exactly {@code length} bytes, which must lie within the file. */
  byte[] read(String path, long position, int length);

  default byte[] readAll(String path) {
    return read(path, 0, Math.toIntExact(size(path)));
  }

  /** Also removes the folders that this leaves empty, up to and including the root. */
  void delete(String path);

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

  /** The names in a folder, where listing it here is cheaper than having Lance open the table. */
  default Optional<List<String>> listIfCheap(String folder) {
    return Optional.empty();
  }
}
