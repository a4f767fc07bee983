package io.lanceidx.dev.corpus;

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

  /** Unpacks the archive into the corpus folder, unless it has been. */
  public static Twins unpack(Path archive, Path corpus) throws IOException {
    Path folder = corpus.resolve("flights");
    if (!Files.exists(folder)) {
      Path draft = corpus.resolve("flights.draft").normalize();
      Folders.delete(draft);
      unzip(archive, draft);
      if (!Twins.in(draft, "flights").exist()) {
        throw new DevException(archive + " does not hold flights.lance and flights.parquet.");
      }
      Files.move(draft, folder);
    }
    return Twins.in(folder, "flights");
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
