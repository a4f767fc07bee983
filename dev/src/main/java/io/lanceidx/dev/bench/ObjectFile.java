package io.lanceidx.dev.bench;

import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that holds one of the benchmark's records. */
final class ObjectFile {
  private static final ObjectInputFilter OWN_CLASSES =
      ObjectInputFilter.Config.createFilter("io.lanceidx.dev.**;java.base/*;!*");

  private ObjectFile() {}

  static void write(Path file, Serializable value) throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(value);
    }
  }

  static <T> T read(Path file, Class<T> type) throws IOException {
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
      in.setObjectInputFilter(OWN_CLASSES);
      return type.cast(in.readObject());
    } catch (ClassNotFoundException e) {
      throw new IOException(file + " was written by another version of the benchmark.", e);
    }
  }
}
