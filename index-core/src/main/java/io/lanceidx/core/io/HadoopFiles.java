package io.lanceidx.core.io;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lanceidx.core.table.TableLocation;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Files on a store for which a Hadoop connector is installed, such as GCS or Azure. */
record HadoopFiles(TableLocation table, Configuration settings) implements TableFiles {
  /** Making a configuration parses XML files, which takes milliseconds. */
  private static final Cache<TableLocation, Optional<TableFiles>> KNOWN =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(64).build();

  static Optional<TableFiles> ifInstalled(TableLocation table) {
    return requireNonNull(KNOWN.get(table, HadoopFiles::find));
  }

  private static Optional<TableFiles> find(TableLocation table) {
    Configuration settings = new Configuration();
    table.hadoopSettings().forEach(settings::set);
    try {
      FileSystem.getFileSystemClass(new Path(table.uri()).toUri().getScheme(), settings);
      return Optional.of(new HadoopFiles(table, settings));
    } catch (IOException | RuntimeException notInstalled) {
      return Optional.empty();
    }
  }

  @Override
  public long size(String path) {
    Path file = resolve(path);
    try {
      return file.getFileSystem(settings).getFileStatus(file).getLen();
    } catch (IOException | RuntimeException error) {
      throw failure(error);
    }
  }

  @Override
  public byte[] read(String path, long position, int length) {
    Path file = resolve(path);
    try (FSDataInputStream input = file.getFileSystem(settings).open(file)) {
      byte[] bytes = new byte[length];
      input.readFully(position, bytes);
      return bytes;
    } catch (IOException | RuntimeException error) {
      throw failure(error);
    }
  }

  @Override
  public void write(String path, byte[] bytes) {
    Path file = resolve(path);
    try (OutputStream output = file.getFileSystem(settings).create(file)) {
      output.write(bytes);
    } catch (IOException | RuntimeException error) {
      throw failure(error);
    }
  }

  @Override
  public List<String> list(String folder) {
    Path parent = resolve(folder);
    try {
      return Stream.of(parent.getFileSystem(settings).listStatus(parent))
          .map(child -> child.getPath().getName() + (child.isDirectory() ? "/" : ""))
          .toList();
    } catch (FileNotFoundException absent) {
      return List.of();
    } catch (IOException | RuntimeException error) {
      throw failure(error);
    }
  }

  /** Some of these stores have real folders, which go with their last file. */
  @Override
  public void delete(String path) {
    Path file = resolve(path);
    try {
      FileSystem store = file.getFileSystem(settings);
      store.delete(file, /* recursive= */ false);
      for (Path folder = file.getParent();
          folder.depth() >= resolve("").depth() && !folder.isRoot() && isEmpty(store, folder);
          folder = folder.getParent()) {
        store.delete(folder, /* recursive= */ false);
      }
    } catch (IOException | RuntimeException error) {
      throw failure(error);
    }
  }

  private static boolean isEmpty(FileSystem store, Path folder) throws IOException {
    try {
      return !store.listStatusIterator(folder).hasNext();
    } catch (FileNotFoundException gone) {
      return false;
    }
  }

  /** Hadoop takes a path literally. */
  private Path resolve(String path) {
    return new Path(UriEscapes.decode(table.uri()) + "/" + path);
  }

  private UnusableFileException failure(Exception error) {
    return error instanceof FileNotFoundException
        ? new MissingFileException()
        : new FailedReadException(table.redact(error.toString()));
  }
}
