package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.storage.LanceFile;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/**
 * The child JVM of {@link MetadataFlipsTest}. It flips single bits in the metadata of index files,
 * and reads each result as an index would. It names each flip first, so the last line of its output
 * tells which one ended it.
 */
final class FlippedFiles {
  private static final List<String> COLUMNS =
      List.of(
          "keys", "bitmaps", "values", "ids", "row_ids", "min", "max", "null_count", "page_idx");

  private FlippedFiles() {}

  /** The arguments: a seed, one in how many bits to flip, how many flips to skip, and the files. */
  public static void main(String[] arguments) throws IOException {
    Random random = new Random(Long.parseLong(arguments[0]));
    int oneIn = Integer.parseInt(arguments[1]);
    int skipped = Integer.parseInt(arguments[2]);
    Path folder = Files.createTempDirectory("flipped");
    int flips = 0;
    int refused = 0;
    for (String name : List.of(arguments).subList(3, arguments.length)) {
      Path sound = Path.of(name);
      byte[] bytes = Files.readAllBytes(sound);
      Map<String, ColumnType> types = typesOf(sound);
      read(sound, types);
      for (int bit = metadataStart(bytes) * Byte.SIZE; bit < bytes.length * Byte.SIZE; bit++) {
        if (random.nextInt(oneIn) != 0 || ++flips <= skipped) {
          continue;
        }
        System.out.printf("flip %d: bit %d of byte %d of %s%n", flips, bit % 8, bit / 8, name);
        byte[] flipped = bytes.clone();
        flipped[bit / 8] ^= (byte) (1 << (bit % 8));
        Path file = Files.write(folder.resolve(flips + ".lance"), flipped);
        try {
          read(file, types);
        } catch (UnusableFileException expected) {
          refused++;
        }
        Files.delete(file);
      }
    }
    System.out.printf("refused %d of %d%n", refused, flips);
  }

  /** The position of the schema, which all other metadata follows. */
  private static int metadataStart(byte[] file) {
    ByteBuffer bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    int bufferTable = (int) bytes.getLong(file.length - 24);
    return (int) bytes.getLong(bufferTable);
  }

  private static Map<String, ColumnType> typesOf(Path path) {
    Map<String, ColumnType> types = new LinkedHashMap<>();
    try (LanceFile file = open(path)) {
      COLUMNS.forEach(column -> file.typeOf(column).ifPresent(type -> types.put(column, type)));
    }
    return types;
  }

  /** All rows, and then the last half, since Lance decodes a part of a page in another way. */
  private static void read(Path path, Map<String, ColumnType> types) {
    try (LanceFile file = open(path)) {
      types.forEach(
          (column, type) -> check(file.typeOf(column).equals(Optional.of(type)), "another type"));
      for (int start : new int[] {0, file.rows() / 2}) {
        file.read(
            List.copyOf(types.keySet()),
            List.of(new LanceFile.Rows(start, file.rows())),
            4096,
            new ReadMetrics(),
            page -> {
              types.keySet().forEach(page::values);
              return true;
            });
      }
    }
  }

  private static LanceFile open(Path path) {
    return Engine.ofJvm()
        .storage()
        .reads()
        .file(TableLocation.of(path.getParent()), path.getFileName().toString());
  }
}
