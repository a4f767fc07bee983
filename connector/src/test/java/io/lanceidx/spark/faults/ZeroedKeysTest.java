package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Zeroed keys leave a file that Lance decodes, and in which each row is still listed once. */
class ZeroedKeysTest {
  @ParameterizedTest
  @ValueSource(strings = {"bitmap_page_lookup.lance", "page_data.lance"})
  void scansInPlaceOfTheIndex(String name) throws IOException {
    TableBuilder table =
        TableBuilder.create(column("n", TableBuilder.INT)).appendValues(-5, 1001, 1002, 1003, 1004);
    Path path = (name.startsWith("bitmap") ? table.bitmap("n") : table.btree("n")).path();
    try (Stream<Path> files = Files.walk(path)) {
      zero(files.filter(file -> file.endsWith(name)).findFirst().orElseThrow(), 1002, 1003);
    }

    Twin.of(path, "SELECT 1")
        .assertQuery("SELECT SUM(n) FROM t")
        .returns(4005L)
        .takesRoutes(0, 0, 1);
  }

  private static void zero(Path file, int first, int second) throws IOException {
    byte[] keys =
        ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putInt(first).putInt(second).array();
    byte[] bytes = Files.readAllBytes(file);
    int at =
        new String(bytes, StandardCharsets.ISO_8859_1)
            .indexOf(new String(keys, StandardCharsets.ISO_8859_1));
    assertThat(at).isNotNegative();
    Arrays.fill(bytes, at, at + keys.length, (byte) 0);
    Files.write(file, bytes);
  }
}
