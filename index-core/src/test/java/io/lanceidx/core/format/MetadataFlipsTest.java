package io.lanceidx.core.format;

import static io.lanceidx.core.testing.TableBuilder.column;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.ChildJvm;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.WriteParams;

/** One wrong bit in an index file's metadata must not end the JVM, and no sound file is refused. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@Tag("slow")
class MetadataFlipsTest {
  /** Pass {@code -Dlanceidx.flipOneIn=1} to flip every bit. */
  private static final String ONE_IN = System.getProperty("lanceidx.flipOneIn", "40");

  private static final List<Path> FILES =
      Stream.of("2.0", "2.1", "2.2").flatMap(format -> indexFiles(table(format)).stream()).toList();

  private static Path table(String format) {
    return TableBuilder.create(
            TestTables.newPath("t.lance"),
            new WriteParams.Builder().withDataStorageVersion(format),
            column("text", TableBuilder.STRING),
            column("n", TableBuilder.LONG),
            column("x", TableBuilder.DOUBLE))
        .append(
            2000,
            2000,
            row -> new Object[] {row % 9 == 0 ? null : "t" + row % 7, row % 300, row % 5 * 0.5})
        .bitmap("text", "x")
        .btree("n")
        .path();
  }

  private static List<Path> indexFiles(Path table) {
    try (Stream<Path> files = Files.walk(table)) {
      return files
          .filter(file -> file.toString().matches(".*/_indices/.*/.*page_(lookup|data)\\.lance"))
          .sorted(Comparator.comparingLong(file -> file.toFile().length()))
          .toList();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Test
  void theJvmOutlivesFlippedBits() throws Exception {
    List<String> arguments = new ArrayList<>(List.of("1", ONE_IN, "0"));
    FILES.forEach(file -> arguments.add(file.toString()));

    ChildJvm child = ChildJvm.run(FlippedFiles.class, Map.of(), arguments);

    String ending = child.output().substring(Math.max(0, child.output().lastIndexOf("flip ")));
    assertThat(child.status()).as(ending).isZero();
    assertThat(ending).containsPattern("refused [1-9]\\d+ of");
  }

  @ParameterizedTest
  @ValueSource(strings = {"string", "uint64", "double", "/lance.encodings"})
  void refusesAFlipInATypeNameOrATypeUrl(String name) throws IOException {
    Path flipped = TestTables.newPath("flipped.lance");
    int flips = 0;
    for (Path file : FILES) {
      byte[] bytes = Files.readAllBytes(file);
      int start = new String(bytes, ISO_8859_1).lastIndexOf(name);
      for (int bit = 0; start >= 0 && bit < name.length() * Byte.SIZE; bit++, flips++) {
        byte[] changed = bytes.clone();
        changed[start + bit / 8] ^= (byte) (1 << (bit % 8));
        Files.write(flipped, changed);
        assertThatThrownBy(() -> verify(flipped)).isInstanceOf(UnusableFileException.class);
      }
    }
    assertThat(flips).isPositive();
  }

  @Test
  void refusesNoIndexFileOfAnyWriter() {
    List<Path> files = new ArrayList<>(FILES);
    TestTables.names().forEach(name -> files.addAll(indexFiles(TestTables.lance(name))));
    // The oldest file format is not read.
    files.removeIf(file -> file.toString().contains("legacy_format"));

    assertThat(files).hasSizeGreaterThan(200).allSatisfy(MetadataFlipsTest::verify);
  }

  private static void verify(Path file) {
    LanceFileCheck.verify(
        TableFiles.of(TableLocation.of(file.getParent())).orElseThrow(),
        file.getFileName().toString(),
        file.toFile().length());
  }
}
