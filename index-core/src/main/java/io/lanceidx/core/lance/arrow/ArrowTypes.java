package io.lanceidx.core.lance.arrow;

import io.lanceidx.core.value.CarriedMetadata;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnType.Scalar;
import io.lanceidx.core.value.StorageHints;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The type that Spark sees for each Arrow type. {@link ArrowValues} converts the values. */
public final class ArrowTypes {
  private static final int MOST_DIGITS = 38;
  private static final String STORED_JSON = "lance.json";

  /** Finds the field of a dictionary's values. */
  public interface Dictionaries {
    Optional<Field> valuesOf(long dictionaryId);
  }

  private ArrowTypes() {}

  public static ColumnType.Struct table(List<Field> fields, Dictionaries dictionaries) {
    return struct(fields, field -> ofColumn(field, dictionaries));
  }

  /** lance-core reads blobs only where they are columns of their own. */
  public static ColumnType ofColumn(Field field, Dictionaries dictionaries) {
    return isBlob(field) ? Scalar.BLOB : of(field, dictionaries);
  }

  /**
   * Whether Arrow's own reading of the values is Spark's, so that every connector gives the same
   * ones.
   */
  public static boolean isPlain(Field field) {
    if (field.getDictionary() != null || isBlob(field) || !extensionOf(field).isEmpty()) {
      return false;
    }
    ArrowType type = field.getType();
    return switch (type.getTypeID()) {
      case Bool, Utf8, LargeUtf8, Binary, LargeBinary, FixedSizeBinary, Date -> true;
      case Int -> !type.equals(new ArrowType.Int(Long.SIZE, false));
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() != FloatingPointPrecision.HALF;
      case Decimal -> ((ArrowType.Decimal) type).getBitWidth() == 128;
      case Timestamp -> ((ArrowType.Timestamp) type).getUnit() == TimeUnit.MICROSECOND;
      case List, LargeList, FixedSizeList, Struct ->
          field.getChildren().stream().allMatch(ArrowTypes::isPlain);
      default -> false;
    };
  }

  public static boolean holdsBlob(Field field) {
    return isBlob(field) || field.getChildren().stream().anyMatch(ArrowTypes::holdsBlob);
  }

  public static boolean isBlob(Field field) {
    return field.getMetadata().containsKey(StorageHints.BLOB)
        || extensionOf(field).equals("lance.blob.v2");
  }

  /** A schema declares it as binary, and a scan gives it as text. */
  public static boolean isJson(Field field) {
    return extensionOf(field).equals(STORED_JSON) || extensionOf(field).equals(StorageHints.JSON);
  }

  /** The type of a field that is not dictionary-encoded. */
  public static ColumnType of(Field field) {
    return of(field, id -> Optional.empty());
  }

  private static String extensionOf(Field field) {
    return field.getMetadata().getOrDefault(StorageHints.EXTENSION, "");
  }

  private static Map<String, String> hintsOf(Field field) {
    Map<String, String> hints = CarriedMetadata.hintsFor(field.getMetadata());
    if (isBlob(field)) {
      hints.put(StorageHints.BLOB, "true");
      return hints;
    }
    if (isJson(field)) {
      hints.put(StorageHints.EXTENSION, StorageHints.JSON);
    }
    ArrowType type = field.getType();
    if (type instanceof ArrowType.FixedSizeList vector) {
      hints.put(StorageHints.FIXED_SIZE, String.valueOf(vector.getListSize()));
    }
    if (!(type instanceof ArrowType.Struct) && !field.getChildren().isEmpty()) {
      Field child = field.getChildren().get(0);
      hintsOf(type instanceof ArrowType.Map ? child.getChildren().get(1) : child)
          .forEach((key, value) -> hints.put(StorageHints.ELEMENT + key, value));
    }
    return hints;
  }

  public static ColumnType of(Field field, Dictionaries dictionaries) {
    if (field.getDictionary() != null) {
      return dictionaries
          .valuesOf(field.getDictionary().getId())
          .map(values -> of(values, dictionaries))
          .orElse(new ColumnType.Unreadable("Dictionary"));
    }
    if (isBlob(field)) {
      return new ColumnType.Unreadable("a blob inside another column");
    }
    if (isJson(field)) {
      return Scalar.STRING;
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
            .map(
                field -> new ColumnType.Field(field.getName(), typeOf.apply(field), hintsOf(field)))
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
