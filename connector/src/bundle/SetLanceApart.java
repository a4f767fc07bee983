import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Moves lance-core, its Arrow, their native libraries and the code that calls them into the folder
 * of the bundle where only {@code StorageLoader} looks. The entries are not compressed again.
 */
final class SetLanceApart {
  private static final List<String> FOLDERS =
      List.of(
          "io/lanceidx/core/lance",
          "io/questdb",
          "org",
          "com",
          "nativelib",
          "arrow_cdata_jni",
          "x86_64",
          "aarch_64",
          // Arrow 12 brings these.
          "codegen",
          "arrow-git.properties");

  private SetLanceApart() {}

  public static void main(String[] arguments) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]))) {
      for (Path folder : FOLDERS.stream().map(jar::getPath).filter(Files::exists).toList()) {
        try (Stream<Path> entries = Files.walk(folder)) {
          for (Path entry : entries.sorted(Comparator.reverseOrder()).toList()) {
            move(entry, jar.getPath("META-INF/lance-idx").resolve(entry));
          }
        }
      }
    }
  }

  private static void move(Path entry, Path target) throws IOException {
    if (Files.isDirectory(entry)) {
      Files.delete(entry);
    } else {
      Files.createDirectories(target.getParent());
      Files.move(entry, target);
    }
  }
}
