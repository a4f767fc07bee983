package io.lanceidx.spark.write;

import io.lanceidx.core.lance.FileFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** The Arrow schema of a table that is made from a DataFrame. Every column may hold NULL. */
final class NewSchema {
  private static final Set<String> RESERVED =
      Set.of(
          "_rowid",
          "_rowaddr",
          "_rowoffset",
          "_row_created_at_version",
          "_row_last_updated_at_version");

  /** Void is left out: Arrow 12 exports it with the wrong length, which aborts the JVM. */
  private static final Map<DataType, ArrowType> SCALARS =
      Map.ofEntries(
          Map.entry(DataTypes.BooleanType, ArrowType.Bool.INSTANCE),
          Map.entry(DataTypes.ByteType, new ArrowType.Int(8, true)),
          Map.entry(DataTypes.ShortType, new ArrowType.Int(16, true)),
          Map.entry(DataTypes.IntegerType, new ArrowType.Int(32, true)),
          Map.entry(DataTypes.LongType, new ArrowType.Int(64, true)),
          Map.entry(
              DataTypes.FloatType, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
          Map.entry(
              DataTypes.DoubleType, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
          Map.entry(DataTypes.StringType, ArrowType.Utf8.INSTANCE),
          Map.entry(DataTypes.BinaryType, ArrowType.Binary.INSTANCE),
          Map.entry(DataTypes.DateType, new ArrowType.Date(DateUnit.DAY)),
          Map.entry(DataTypes.TimestampType, new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC")),
          Map.entry(
              DataTypes.TimestampNTZType, new ArrowType.Timestamp(TimeUnit.MICROSECOND, null)),
          Map.entry(
              DataTypes.createDayTimeIntervalType(), new ArrowType.Duration(TimeUnit.MICROSECOND)));

  private NewSchema() {}

  /** Throws a {@link ColumnRefusal} for a name or a type that Lance does not take. */
  static Schema of(StructType columns) {
    for (String name : columns.fieldNames()) {
      if (RESERVED.contains(name)) {
        throw new ColumnRefusal(name, "has a name that Lance reserves. Rename it.");
      }
      if (name.contains(".")) {
        throw new ColumnRefusal(name, "has a dot in its name, which Lance forbids. Rename it.");
      }
    }
    return new Schema(fields(columns, ""));
  }

  /** The oldest format that gives back every value of these columns. */
  static FileFormat formatFor(Schema schema) {
    return schema.getFields().stream().anyMatch(NewSchema::holdsMap)
        ? FileFormat.V2_2
        : FileFormat.V2_1;
  }

  /** The type without what Lance does not keep: a user-defined class, a collation, a range. */
  static DataType plain(DataType type) {
    if (type instanceof UserDefinedType<?> defined) {
      return plain(defined.sqlType());
    }
    if (type instanceof StringType) {
      return DataTypes.StringType;
    }
    return type instanceof DayTimeIntervalType ? DataTypes.createDayTimeIntervalType() : type;
  }

  private static boolean holdsMap(Field field) {
    return field.getType() instanceof ArrowType.Map
        || field.getChildren().stream().anyMatch(NewSchema::holdsMap);
  }

  private static List<Field> fields(StructType struct, String prefix) {
    List<Field> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      if (field.name().isEmpty() || field.name().contains("`") || field.name().contains("\0")) {
        throw new ColumnRefusal(
            prefix + field.name(),
            "has a name that is empty or holds a backtick or NUL. Rename it.");
      }
      fields.add(field(field.name(), field.dataType(), prefix + field.name()));
    }
    return fields;
  }

  private static Field field(String name, DataType declared, String path) {
    DataType type = plain(declared);
    if (type instanceof StructType struct && struct.fields().length > 0) {
      return nested(name, ArrowType.Struct.INSTANCE, fields(struct, path + "."));
    }
    if (type instanceof ArrayType array) {
      return nested(
          name, ArrowType.List.INSTANCE, List.of(field("item", array.elementType(), path)));
    }
    if (type instanceof MapType map) {
      Field key = required(field("key", map.keyType(), path));
      Field value = field("value", map.valueType(), path);
      Field entries = required(nested("entries", ArrowType.Struct.INSTANCE, List.of(key, value)));
      return nested(name, new ArrowType.Map(false), List.of(entries));
    }
    if (type instanceof DecimalType decimal && decimal.scale() >= 0) {
      return Field.nullable(name, new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128));
    }
    ArrowType scalar = SCALARS.get(type);
    if (scalar == null) {
      throw new ColumnRefusal(
          path,
          "holds %s, which is not written. Cast it, or drop it.".formatted(type.catalogString()));
    }
    return Field.nullable(name, scalar);
  }

  private static Field nested(String name, ArrowType type, List<Field> children) {
    return new Field(name, FieldType.nullable(type), children);
  }

  private static Field required(Field field) {
    return new Field(field.getName(), FieldType.notNullable(field.getType()), field.getChildren());
  }
}
