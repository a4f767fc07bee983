package io.lanceidx.spark.convert;

import io.lanceidx.core.value.CarriedMetadata;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.StorageHints;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The Spark type of each column type. */
public final class SparkTypes {
  private SparkTypes() {}

  public static StructType of(ColumnType.Struct struct) {
    return new StructType(
        struct.fields().stream().map(SparkTypes::field).toArray(StructField[]::new));
  }

  /** The storage hints in a column's metadata, whether they were given as numbers or as text. */
  public static Map<String, String> hintsOf(StructField field) {
    Map<String, String> hints = new HashMap<>();
    field.metadata().map().foreach(entry -> hints.put(entry._1(), String.valueOf(entry._2())));
    field.getComment().foreach(comment -> hints.put(CarriedMetadata.COMMENT_HINT, comment));
    return hints;
  }

  public static StructField field(ColumnType.Field stored) {
    MetadataBuilder metadata = new MetadataBuilder();
    stored
        .hints()
        .forEach(
            (key, value) -> {
              if (key.endsWith(StorageHints.FIXED_SIZE)) {
                metadata.putLong(key, Long.parseLong(value));
              } else {
                metadata.putString(key, value);
              }
            });
    Optional.ofNullable(stored.hints().get(CarriedMetadata.COMMENT_HINT))
        .ifPresent(comment -> metadata.putString(CarriedMetadata.COMMENT, comment));
    StructField field =
        DataTypes.createStructField(stored.name(), of(stored.type()), true, metadata.build());
    return stored.type() instanceof ColumnType.Unreadable unreadable
        ? field.withComment("can't be read: Spark has no type for " + unreadable.sql())
        : field;
  }

  /** The scalar type that Spark sees as this one, if there is one. */
  public static Optional<ColumnType> scalarOf(DataType type) {
    return Arrays.stream(ColumnType.Scalar.values())
        .filter(scalar -> scalar.isOrdered() && of(scalar).equals(type))
        .map(ColumnType.class::cast)
        .findFirst();
  }

  /** The same, or a decimal. */
  public static Optional<ColumnType> orderedOf(DataType type) {
    return type instanceof DecimalType decimal
        ? Optional.of(new ColumnType.Decimal(decimal.precision(), decimal.scale()))
        : scalarOf(type);
  }

  /** An unreadable column shows as binary, so that the others can be used. */
  public static DataType of(ColumnType type) {
    if (type instanceof ColumnType.Scalar scalar) {
      return of(scalar);
    }
    if (type instanceof ColumnType.Decimal decimal) {
      return DataTypes.createDecimalType(decimal.precision(), decimal.scale());
    }
    if (type instanceof ColumnType.ListOf list) {
      return DataTypes.createArrayType(of(list.element()));
    }
    if (type instanceof ColumnType.MapOf map) {
      return DataTypes.createMapType(of(map.key()), of(map.value()));
    }
    return type instanceof ColumnType.Struct struct ? of(struct) : DataTypes.BinaryType;
  }

  private static DataType of(ColumnType.Scalar type) {
    return switch (type) {
      case VOID -> DataTypes.NullType;
      case BOOLEAN -> DataTypes.BooleanType;
      case BYTE -> DataTypes.ByteType;
      case SHORT -> DataTypes.ShortType;
      case INT -> DataTypes.IntegerType;
      case LONG -> DataTypes.LongType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case DATE -> DataTypes.DateType;
      case TIMESTAMP -> DataTypes.TimestampType;
      case TIMESTAMP_NTZ -> DataTypes.TimestampNTZType;
      case DURATION -> DataTypes.createDayTimeIntervalType();
      case STRING -> DataTypes.StringType;
      case BINARY, BLOB -> DataTypes.BinaryType;
    };
  }
}
