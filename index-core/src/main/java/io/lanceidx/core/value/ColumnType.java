package io.lanceidx.core.value;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The type of a column. Every column may hold NULL. */
public sealed interface ColumnType extends Serializable {
  /** Whether values of this type can be compared, grouped and used as index keys. */
  default boolean isOrdered() {
    return this instanceof Decimal
        || (this instanceof Scalar && this != Scalar.BLOB && this != Scalar.VOID);
  }

  /** Whether two values of this type can be equal and yet differ, as -0.0 and 0.0 do. */
  default boolean isFloating() {
    return this == Scalar.FLOAT || this == Scalar.DOUBLE;
  }

  default boolean isIntegral() {
    return this == Scalar.BYTE || this == Scalar.SHORT || this == Scalar.INT || this == Scalar.LONG;
  }

  /** The types directly inside this one. */
  default List<ColumnType> children() {
    return List.of();
  }

  /** This type and all that are nested in it. */
  default Stream<ColumnType> flatten() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(ColumnType::flatten));
  }

  /** The type as Spark SQL writes it. */
  String sql();

  /** A guess at the bytes of one value, for costing. */
  int estimatedWidth();

  enum Scalar implements ColumnType {
    VOID(1),
    BOOLEAN(1),
    BYTE(1),
    SHORT(2),
    INT(4),
    LONG(8),
    FLOAT(4),
    DOUBLE(8),
    /** Days since 1970. */
    DATE(4),
    /** An instant, in microseconds since 1970. */
    TIMESTAMP(8),
    /** A wall-clock time, in microseconds since 1970. */
    TIMESTAMP_NTZ(8),
    /** Microseconds. */
    DURATION(8),
    STRING(20),
    BINARY(100),
    /** Binary that Lance stores out of line. */
    BLOB(100_000);

    private final int width;

    Scalar(int width) {
      this.width = width;
    }

    @Override
    public int estimatedWidth() {
      return width;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String sql() {
      return switch (this) {
        case BYTE -> "tinyint";
        case SHORT -> "smallint";
        case LONG -> "bigint";
        case DURATION -> "interval day to second";
        case BLOB -> "binary";
        default -> toString();
      };
    }
  }

  record Decimal(int precision, int scale) implements ColumnType {
    @Override
    public String sql() {
      return "decimal(%d,%d)".formatted(precision, scale);
    }

    @Override
    public int estimatedWidth() {
      return 16;
    }
  }

  record ListOf(ColumnType element) implements ColumnType {
    @Override
    public String sql() {
      return "array<" + element.sql() + ">";
    }

    @Override
    public List<ColumnType> children() {
      return List.of(element);
    }

    @Override
    public int estimatedWidth() {
      return 16 * element.estimatedWidth();
    }
  }

  record MapOf(ColumnType key, ColumnType value) implements ColumnType {
    @Override
    public String sql() {
      return "map<%s,%s>".formatted(key.sql(), value.sql());
    }

    @Override
    public List<ColumnType> children() {
      return List.of(key, value);
    }

    @Override
    public int estimatedWidth() {
      return 16 * (key.estimatedWidth() + value.estimatedWidth());
    }
  }

  record Struct(List<Field> fields) implements ColumnType {
    public Struct {
      fields = List.copyOf(fields);
    }

    @Override
    public String sql() {
      return fields.stream()
          .map(field -> field.name() + ":" + field.type().sql())
          .collect(joining(",", "struct<", ">"));
    }

    public List<String> names() {
      return fields.stream().map(Field::name).toList();
    }

    /** The field with exactly this name, which must exist. */
    public Field field(String name) {
      return fields.get(positionOf(name).orElseThrow());
    }

    /** The position of the field with exactly this name. */
    public OptionalInt positionOf(String name) {
      return IntStream.range(0, fields.size())
          .filter(position -> fields.get(position).name().equals(name))
          .findFirst();
    }

    @Override
    public List<ColumnType> children() {
      return fields.stream().map(Field::type).toList();
    }

    @Override
    public int estimatedWidth() {
      return children().stream().mapToInt(ColumnType::estimatedWidth).sum();
    }
  }

  /** A type that only one of Arrow and Spark has. Only work that uses the column fails. */
  record Unreadable(String sql) implements ColumnType {
    @Override
    public int estimatedWidth() {
      return 16;
    }
  }

  /** A column, or a field of a struct. {@code hints} are as in {@link StorageHints}. */
  record Field(String name, ColumnType type, Map<String, String> hints) implements Serializable {
    public Field {
      hints = Map.copyOf(hints);
    }

    public Field(String name, ColumnType type) {
      this(name, type, Map.of());
    }

    /** Whether the hints of this field, or of one inside it, pass the test. */
    public boolean holds(Predicate<Map<String, String>> test) {
      return test.test(hints)
          || type.flatten()
              .anyMatch(
                  part ->
                      part instanceof Struct struct
                          && struct.fields().stream().map(Field::hints).anyMatch(test));
    }
  }
}
