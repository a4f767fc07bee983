package io.lanceidx.core.query;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/**
 * A list of constants of one type, searched in logarithmic time.
 *
 * @param sorted those that are not NULL, in Spark's order
 */
public record Literals(List<Value> sorted, boolean hasNull) implements Serializable {
  private static final int MOST_SHOWN = 8;

  public Literals {
    sorted = sorted.stream().sorted(Value::compare).toList();
  }

  public static Literals of(List<Value> values) {
    List<Value> present = values.stream().filter(value -> !value.isNull()).toList();
    return new Literals(present, present.size() < values.size());
  }

  public boolean contains(Value value) {
    return Collections.binarySearch(sorted, value, Value::compare) >= 0;
  }

  /** Whether one of them lies between the two, both included. */
  public boolean meets(Value least, Value greatest) {
    int found = Collections.binarySearch(sorted, least, Value::compare);
    int next = found >= 0 ? found : -found - 1;
    return next < sorted.size() && Value.compare(sorted.get(next), greatest) <= 0;
  }

  String format(ColumnType type) {
    StringJoiner shown = new StringJoiner(", ", "(", ")");
    sorted.stream().limit(MOST_SHOWN).forEach(value -> shown.add(format(type, value)));
    if (sorted.size() > MOST_SHOWN) {
      shown.add("and " + (sorted.size() - MOST_SHOWN) + " more");
    }
    return (hasNull ? shown.add("NULL") : shown).toString();
  }

  /** A constant as EXPLAIN shows it. This text is never parsed. */
  static String format(ColumnType type, Value value) {
    if (value instanceof Value.Bytes bytes) {
      return type == ColumnType.Scalar.STRING
          ? "'" + bytes + "'"
          : "X'" + HexFormat.of().formatHex(bytes.value()) + "'";
    }
    if (value instanceof Value.Int64 integer && type instanceof ColumnType.Scalar scalar) {
      long number = integer.value();
      return switch (scalar) {
        case BOOLEAN -> String.valueOf(number != 0);
        case DATE -> LocalDate.ofEpochDay(number).toString();
        case TIMESTAMP -> instant(number).toString();
        case TIMESTAMP_NTZ -> instant(number).toString().replace("Z", "");
        default -> String.valueOf(number);
      };
    }
    if (value instanceof Value.Float64 number) {
      return String.valueOf(number.value());
    }
    return value instanceof Value.Decimal decimal ? decimal.value().toPlainString() : "NULL";
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
