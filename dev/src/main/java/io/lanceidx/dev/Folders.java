package io.lanceidx.dev;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Where the dev tools find and keep their files. */
public final class Folders {
  private Folders() {}

  /** The dev module, as the launcher names it. */
  public static Path dev() {
    return Path.of(System.getProperty("lanceidx.dev", "dev")).toAbsolutePath();
  }

  public static Path target() {
    return dev().resolve("target");
  }

  public static Path workloads() {
    return dev().resolve("workloads");
  }

  /** Where generated tables are kept between runs. */
  public static Path corpus() {
    String chosen = System.getenv("LANCE_IDX_CORPUS");
    return chosen == null || chosen.isBlank()
        ? target().resolve("corpus")
        : Path.of(chosen).toAbsolutePath();
  }

  /** Where the archive of real flights is unpacked, in a folder of tables. */
  public static Path flightsIn(Path corpus) {
    return corpus.resolve("flights");
  }

  /** Removes a folder with all that it holds, if it exists. */
  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
