package io.lanceidx.dev.tables;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Three million real US flights, written by pylance. They come as an archive of their own. */
public final class Flights {
  private Flights() {}

  /** Unpacks the archive as the given folder, unless that exists. */
  public static void unpack(Path archive, Path folder) throws IOException {
    if (!Files.exists(folder)) {
      Path draft = Path.of(folder + ".draft").normalize();
      Folders.delete(draft);
      unzip(archive, draft);
      if (!Files.exists(draft.resolve("flights.lance"))
          || !Files.exists(draft.resolve("flights.parquet"))) {
        throw new DevException(archive + " does not hold flights.lance and flights.parquet.");
      }
      Files.move(draft, folder);
    }
  }

  private static void unzip(Path archive, Path folder) throws IOException {
    try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path path = folder.resolve(entry.getName()).normalize();
        if (!path.startsWith(folder)) {
          throw new DevException(archive + " has an entry outside itself: " + entry.getName());
        }
        if (!entry.isDirectory()) {
          Files.createDirectories(path.getParent());
          Files.copy(zip, path);
        }
      }
    }
  }
}
