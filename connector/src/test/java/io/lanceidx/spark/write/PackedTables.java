package io.lanceidx.spark.write;

import io.lanceidx.core.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Unpacks tables from the archives among the test resources. */
final class PackedTables {
  private PackedTables() {}

  /** A new copy of the table in this folder of the archive. */
  static Path unpack(String archive, String folder) {
    Path table = TestTables.newPath("t.lance");
    try (ZipInputStream zip = new ZipInputStream(TestTables.class.getResourceAsStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (!entry.isDirectory() && entry.getName().startsWith(folder + "/")) {
          Path file = table.resolve(entry.getName().substring(folder.length() + 1));
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
      }
      return table;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
