package io.lanceidx.core.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The stored test tables, unpacked once a JVM. {@code tables.md} gives their histories. */
public final class TestTables {
  /** Those whose indexes list rows under two keys. */
  public static final List<String> STALE =
      List.of(
          "py038_in_place_optimized_compacted",
          "py038_stable_updated_optimized",
          "py038_updated_in_place_optimized");

  private static final Path SCRATCH = scratch();
  private static final Path ROOT = unzip(TestTables.class.getResourceAsStream("/tables.zip"));
  private static final Path FAULTS = unzip(TestTables.class.getResourceAsStream("/faults.zip"));
  private static final Map<String, Path> UNPACKED = new ConcurrentHashMap<>();

  private TestTables() {}

  /** The tables of {@code tables.zip}. */
  public static List<String> names() {
    try (Stream<Path> files = Files.list(ROOT.resolve("tables"))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(".lance"))
          .map(name -> name.replace(".lance", ""))
          .sorted()
          .toList();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Shared by all tests: {@link #copy} it before changing it. */
  public static Path lance(String name) {
    return ROOT.resolve("tables/" + name + ".lance");
  }

  public static Path parquet(String name) {
    return ROOT.resolve("tables/" + name + ".parquet");
  }

  /** A table of {@code faults.zip}. It is shared too. */
  public static Path faultyLance(String name) {
    return FAULTS.resolve("faults/" + name + ".lance");
  }

  public static Path faultyParquet(String name) {
    return FAULTS.resolve("faults/" + name + ".parquet");
  }

  /** A new copy of a folder in an archive among the test resources. "" is all of it. */
  public static Path unpack(String archive, String folder) {
    Path root =
        UNPACKED.computeIfAbsent(
            archive, name -> unzip(TestTables.class.getResourceAsStream("/" + name)));
    return copy(root.resolve(folder), newPath("t.lance"));
  }

  /** A new copy of a table of {@code lancedb-faults.zip}. */
  public static Path ofLanceDb(String name) {
    return unpack("lancedb-faults.zip", name + ".lance");
  }

  /** An archive of the {@code shared} folder beside the checkout, unpacked, if it is there. */
  public static Optional<Path> shared(String archive) {
    Path file = Path.of("../../shared", archive);
    try {
      return Files.exists(file) ? Optional.of(unzip(Files.newInputStream(file))) : Optional.empty();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** A path that does not exist yet, in a folder that is removed when the JVM ends. */
  public static Path newPath(String name) {
    try {
      return Files.createTempDirectory(SCRATCH, "t").resolve(name);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  public static Path copy(Path table) {
    return copy(table, newPath(table.getFileName().toString()));
  }

  public static Path copy(Path table, Path target) {
    try (Stream<Path> files = Files.walk(table)) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(table.relativize(file)));
      }
      return target;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** A copy that has no column to read. */
  public static Path withoutData(Path table) {
    Path copy = copy(table);
    delete(copy.resolve("data"));
    return copy;
  }

  public static void delete(Path folder) {
    if (Files.notExists(folder)) {
      return;
    }
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static Path scratch() {
    try {
      Path folder = Files.createTempDirectory("lance-idx-test");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(folder)));
      return folder;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static Path unzip(InputStream archive) {
    Path root = newPath("unpacked");
    try (ZipInputStream zip = new ZipInputStream(archive)) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = root.resolve(entry.getName());
        if (!entry.isDirectory()) {
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
      }
      return root;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
