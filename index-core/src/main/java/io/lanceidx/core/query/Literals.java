package io.lanceidx.core.query;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.core.value.ValueIndex;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of constants of one type, as after {@code IN}. */
public final class Literals implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MOST_SHOWN = 8;
  private static final int MOST_SORTED_TO_SHOW = 1000;

  private final ValueIndex present;
  private final boolean hasNull;

  /** Made on first use: a join's many keys are mostly just looked up. */
  private transient volatile @Nullable List<Value> sorted;

  private Literals(ValueIndex present, boolean hasNull) {
    this.present = present;
    this.hasNull = hasNull;
  }

  public static Literals of(List<Value> values) {
    ValueIndex present = new ValueIndex();
    values.stream().filter(value -> !value.isNull()).forEach(present::add);
    return new Literals(present, values.stream().anyMatch(Value::isNull));
  }

  /** The index must not change afterwards. */
  public static Literals of(ValueIndex values) {
    return new Literals(values, false);
  }

  /** Those that are not NULL. */
  public ValueIndex present() {
    return present;
  }

  public boolean hasNull() {
    return hasNull;
  }

  /** Those that are not NULL, in Spark's order. */
  public List<Value> sorted() {
    List<Value> values = sorted;
    if (values == null) {
      values =
          IntStream.rangeClosed(1, present.size())
              .mapToObj(present::get)
              .sorted(Value::compare)
              .toList();
      sorted = values;
    }
    return values;
  }

  public boolean contains(Value value) {
    return present.numberOf(value) != 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Literals literals
        && hasNull == literals.hasNull
        && present.size() == literals.present.size()
        && IntStream.rangeClosed(1, present.size())
            .mapToObj(present::get)
            .allMatch(literals::contains);
  }

  @Override
  public int hashCode() {
    return present.size();
  }

  /** Whether one of them lies between the two, both included. */
  public boolean meets(Value least, Value greatest) {
    List<Value> sorted = sorted();
    int found = Collections.binarySearch(sorted, least, Value::compare);
    int next = found >= 0 ? found : -found - 1;
    return next < sorted.size() && Value.compare(sorted.get(next), greatest) <= 0;
  }

  String format(ColumnType type) {
    StringJoiner shown = new StringJoiner(", ", "(", ")");
    Stream<Value> values =
        present.size() > MOST_SORTED_TO_SHOW
            ? IntStream.rangeClosed(1, MOST_SHOWN).mapToObj(present::get)
            : sorted().stream();
    values.limit(MOST_SHOWN).forEach(value -> shown.add(format(type, value)));
    if (present.size() > MOST_SHOWN) {
      shown.add("and " + (present.size() - MOST_SHOWN) + " more");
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
