package io.lanceidx.core.lance;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnType.Scalar;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The type that Spark sees for each Arrow type. {@link ArrowValues} converts the values. */
final class ArrowTypes {
  private static final int MOST_DIGITS = 38;
  private static final String EXTENSION = "ARROW:extension:name";

  /** Finds the field of a dictionary's values. */
  interface Dictionaries {
    Optional<Field> valuesOf(long dictionaryId);
  }

  private ArrowTypes() {}

  static ColumnType.Struct table(List<Field> fields, Dictionaries dictionaries) {
    return struct(fields, field -> isBlob(field) ? Scalar.BLOB : of(field, dictionaries));
  }

  static boolean holdsBlob(Field field) {
    return isBlob(field) || field.getChildren().stream().anyMatch(ArrowTypes::holdsBlob);
  }

  private static boolean isBlob(Field field) {
    return field.getMetadata().containsKey("lance-encoding:blob")
        || "lance.blob.v2".equals(field.getMetadata().get(EXTENSION));
  }

  static ColumnType of(Field field, Dictionaries dictionaries) {
    if (field.getDictionary() != null) {
      return dictionaries
          .valuesOf(field.getDictionary().getId())
          .map(values -> of(values, dictionaries))
          .orElse(new ColumnType.Unreadable("Dictionary"));
    }
    if (isBlob(field)) {
      return new ColumnType.Unreadable("a blob inside another column");
    }
    if ("lance.json".equals(field.getMetadata().get(EXTENSION))) {
      return Scalar.STRING; // Stored in a binary form, and scanned as text.
    }
    ArrowType type = HalfFloats.typeOf(field);
    List<Field> children = field.getChildren();
    return switch (type.getTypeID()) {
      case Null -> Scalar.VOID;
      case Bool -> Scalar.BOOLEAN;
      case Int -> integer((ArrowType.Int) type);
      case FloatingPoint ->
          switch (((ArrowType.FloatingPoint) type).getPrecision()) {
            case HALF, SINGLE -> Scalar.FLOAT;
            case DOUBLE -> Scalar.DOUBLE;
          };
      case Decimal -> decimal((ArrowType.Decimal) type);
      case Utf8, LargeUtf8 -> Scalar.STRING;
      case Binary, LargeBinary, FixedSizeBinary -> Scalar.BINARY;
      case Date -> Scalar.DATE;
      case Timestamp ->
          ((ArrowType.Timestamp) type).getTimezone() == null
              ? Scalar.TIMESTAMP_NTZ
              : Scalar.TIMESTAMP;
      case Duration -> Scalar.DURATION;
      case List, LargeList, FixedSizeList ->
          new ColumnType.ListOf(of(children.get(0), dictionaries));
      case Map -> {
        List<Field> entry = children.get(0).getChildren();
        yield new ColumnType.MapOf(of(entry.get(0), dictionaries), of(entry.get(1), dictionaries));
      }
      case Struct -> struct(children, child -> of(child, dictionaries));
      default -> new ColumnType.Unreadable(type.toString());
    };
  }

  private static ColumnType.Struct struct(List<Field> fields, Function<Field, ColumnType> typeOf) {
    return new ColumnType.Struct(
        fields.stream()
            .map(field -> new ColumnType.Field(field.getName(), typeOf.apply(field)))
            .toList());
  }

  /** An unsigned integer takes the next wider type. */
  private static ColumnType integer(ArrowType.Int type) {
    return switch (type.getIsSigned() ? type.getBitWidth() : 2 * type.getBitWidth()) {
      case 8 -> Scalar.BYTE;
      case 16 -> Scalar.SHORT;
      case 32 -> Scalar.INT;
      case 64 -> Scalar.LONG;
      default -> new ColumnType.Decimal(20, 0);
    };
  }

  private static ColumnType decimal(ArrowType.Decimal type) {
    int precision = type.getPrecision();
    return precision <= MOST_DIGITS && type.getScale() >= 0 && type.getScale() <= precision
        ? new ColumnType.Decimal(precision, type.getScale())
        : new ColumnType.Unreadable(type.toString());
  }
}
