package io.lanceidx.core.io;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Files on this machine. It reads through streams, since an interrupt would close a channel. */
record LocalFiles(Path root) implements TableFiles {
  @Override
  public long size(String path) {
    return attributes(path).size();
  }

  @Override
  public byte[] read(String path, long position, int length) {
    try (RandomAccessFile file = new RandomAccessFile(root.resolve(path).toFile(), "r")) {
      byte[] bytes = new byte[length];
      file.seek(position);
      file.readFully(bytes);
      return bytes;
    } catch (IOException error) {
      throw failure(path, error);
    }
  }

  @Override
  public void write(String path, byte[] bytes) {
    Path file = root.resolve(path);
    Path unfinished = file.resolveSibling(".tmp_" + UUID.randomUUID());
    try {
      Files.createDirectories(file.getParent());
      Files.write(unfinished, bytes);
      Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException error) {
      unfinished.toFile().delete();
      throw new FailedReadException(error.toString());
    }
  }

  @Override
  public List<String> list(String folder) {
    try (Stream<Path> children = Files.list(root.resolve(folder))) {
      return children
          .map(child -> child.getFileName() + (Files.isDirectory(child) ? "/" : ""))
          .toList();
    } catch (NoSuchFileException | NotDirectoryException absent) {
      return List.of();
    } catch (IOException | UncheckedIOException error) {
      throw new FailedReadException(error.toString());
    }
  }

  @Override
  public void delete(String path) {
    try {
      Files.deleteIfExists(root.resolve(path));
    } catch (java.nio.file.DirectoryNotEmptyException filledMeanwhile) {
      return;
    } catch (IOException error) {
      throw new FailedReadException(error.toString());
    }
    Path next = root.resolve(path).getParent();
    while (next != null
        && next.startsWith(root)
        && !Files.isSymbolicLink(next)
        && next.toFile().delete()) {
      next = next.getParent();
    }
  }

  @Override
  public int cheapReadBytes() {
    return 8 << 10;
  }

  @Override
  public long changeStamp(String path) {
    BasicFileAttributes file = attributes(path);
    return file.size() * 31 + file.lastModifiedTime().to(java.util.concurrent.TimeUnit.NANOSECONDS);
  }

  @Override
  public Optional<Listing> listIfCheap(String folder) {
    return Optional.of(new Listing(list(folder), true));
  }

  private BasicFileAttributes attributes(String path) {
    try {
      return Files.readAttributes(root.resolve(path), BasicFileAttributes.class);
    } catch (IOException error) {
      throw failure(path, error);
    }
  }

  private UnusableFileException failure(String path, IOException error) {
    return Files.notExists(root.resolve(path))
        ? new MissingFileException()
        : new FailedReadException(error.toString());
  }
}
