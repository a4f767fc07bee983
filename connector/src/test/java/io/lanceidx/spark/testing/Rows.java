package io.lanceidx.spark.testing;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;

/** Rows as text that can be compared. */
public final class Rows {
  /** Sums of doubles depend on the order of the rows, in Spark too. */
  private static final MathContext SIGNIFICANT = new MathContext(10);

  private Rows() {}

  public static List<String> sorted(List<Row> rows) {
    return rows.stream().map(Rows::text).sorted().toList();
  }

  /** Some fields of each row. -0.0 sorts as 0.0 does. */
  public static List<String> inOrder(List<Row> rows, List<Integer> fields) {
    return rows.stream()
        .flatMap(row -> fields.stream().map(field -> text(row.get(field)).replace("-0.0", "0.0")))
        .toList();
  }

  public static String text(Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size())
          .mapToObj(field -> text(row.get(field)))
          .collect(joining(", ", "(", ")"));
    }
    if (value instanceof scala.collection.Iterable<?> items) {
      StringJoiner list = new StringJoiner(", ", "[", "]");
      items.foreach(item -> list.add(text(item)));
      return list.toString();
    }
    if (value instanceof Double number && Double.isFinite(number) && number != 0) {
      return BigDecimal.valueOf(number).round(SIGNIFICANT).stripTrailingZeros().toString();
    }
    if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    return value instanceof String string ? "'" + string + "'" : String.valueOf(value);
  }
}
