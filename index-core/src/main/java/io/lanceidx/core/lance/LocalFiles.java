package io.lanceidx.core.lance;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Raw bytes of a table's small files, which only a local file system gives. */
public final class LocalFiles {
  private LocalFiles() {}

  public static byte[] read(Path file) {
    // Unlike a channel, a stream is not closed by an interrupt, which would read as damage.
    try (InputStream input = new FileInputStream(file.toFile())) {
      return input.readAllBytes();
    } catch (IOException error) {
      throw new DamagedFileException("it can't be read (" + error.getMessage() + ")");
    }
  }
}
