package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The ways in which a file gets damaged. */
enum Damage {
  MISSING,
  EMPTY,
  HEAD_CUT,
  TAIL_CUT,
  ZEROED,
  HEAD_ZEROED,
  MIDDLE_ZEROED,
  TAIL_ZEROED;

  /** Damages each file of the table whose name ends so, and returns them. */
  List<Path> applyTo(Path table, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(table)) {
      List<Path> files = all.filter(file -> file.toString().endsWith(ending)).toList();
      assertThat(files).isNotEmpty();
      for (Path file : files) {
        byte[] bytes = Files.readAllBytes(file);
        Files.delete(file);
        if (this != MISSING) {
          Files.write(file, damage(bytes));
        }
      }
      return files;
    }
  }

  private byte[] damage(byte[] bytes) {
    int size = bytes.length;
    while (bytes[size - 1] == 0) {
      size--; // Zeroing what is zero would do no harm.
    }
    return switch (this) {
      case MISSING, EMPTY -> new byte[0];
      case HEAD_CUT -> Arrays.copyOfRange(bytes, size / 2, bytes.length);
      case TAIL_CUT -> Arrays.copyOf(bytes, size / 2);
      case ZEROED -> zero(bytes, 0, size);
      case HEAD_ZEROED -> zero(bytes, 0, size / 2);
      case MIDDLE_ZEROED -> zero(bytes, size / 3, 2 * size / 3);
      case TAIL_ZEROED -> zero(bytes, size / 2, size);
    };
  }

  private static byte[] zero(byte[] bytes, int from, int to) {
    Arrays.fill(bytes, from, to, (byte) 0);
    return bytes;
  }
}
