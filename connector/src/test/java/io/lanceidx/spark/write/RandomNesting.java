package io.lanceidx.spark.write;

import java.util.List;
import java.util.Random;

/** Draws SQL for a nested column of {@code id}, with long runs of NULL and empty values. */
record RandomNesting(Random random, int rows) {
  private static final List<String> SCALARS =
      List.of(
          "id % 3 = 0",
          "CAST(id % 100 AS BYTE)",
          "7",
          "xxhash64(id)",
          "CAST(id / 7 AS DECIMAL(30, 2))",
          "concat('t', id % 50)",
          "md5(STRING(id))",
          "repeat('x', INT(id % 300))");

  /** A list or a map, around up to two more levels. */
  String column() {
    return collection(value(random.nextInt(3)));
  }

  private String value(int depth) {
    if (depth == 0) {
      return sometimesNull(SCALARS.get(random.nextInt(SCALARS.size())));
    }
    String inner = value(depth - 1);
    return random.nextInt(3) == 0
        ? sometimesNull("named_struct('a', %s, 'b', %s)".formatted(inner, value(0)))
        : collection(inner);
  }

  private String collection(String element) {
    String full =
        random.nextInt(4) == 0
            ? "map(id, %1$s, -1L, %1$s)".formatted(element)
            : "array_repeat(%s, 1 + INT(id %% %d))".formatted(element, 1 + random.nextInt(4));
    String empty = full.startsWith("map") ? "map()" : "array()";
    return sometimesNull("IF(%s, %s, %s)".formatted(someRows(), empty, full));
  }

  private String sometimesNull(String value) {
    return "IF(%s, NULL, %s)".formatted(someRows(), value);
  }

  private String someRows() {
    int start = random.nextInt(rows / 2);
    return switch (random.nextInt(10)) {
      case 0 -> "id BETWEEN %d AND %d".formatted(start, start + 66_000);
      case 1 -> "id BETWEEN %d AND %d".formatted(start, start + random.nextInt(40_000));
      case 2 -> random.nextBoolean() ? "id < 70000" : "id > " + (rows - 70_000);
      case 3 -> "id %% %d > 0".formatted(2 + random.nextInt(1 << (1 + random.nextInt(8))));
      case 4, 5 -> "id %% %d = 1".formatted(2 + random.nextInt(20));
      default -> "false";
    };
  }
}
