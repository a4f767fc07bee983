package io.lanceidx.spark.write;

import io.lanceidx.core.lance.write.FileFormat;
import io.lanceidx.core.value.CarriedMetadata;
import io.lanceidx.core.value.StorageHints;
import io.lanceidx.spark.convert.SparkTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VarcharType;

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
  static Schema of(StructType columns, FileFormat format) {
    for (String name : columns.fieldNames()) {
      if (RESERVED.contains(name)) {
        throw new ColumnRefusal(name, "has a name that Lance reserves. Rename it.");
      }
      if (name.contains(".")) {
        throw new ColumnRefusal(name, "has a dot in its name, which Lance forbids. Rename it.");
      }
    }
    List<Field> fields = fields(columns, "");
    for (int position = 0; position < fields.size(); position++) {
      StructField column = columns.fields()[position];
      // Format 2.2 has another kind of blob, which is not written. It gets a plain binary column.
      if (format != FileFormat.V2_2 && isBlob(column)) {
        fields.set(
            position,
            marked(column.name(), ArrowType.LargeBinary.INSTANCE, StorageHints.BLOB, "true"));
      } else if (isJson(column)) {
        fields.set(
            position,
            marked(
                column.name(), ArrowType.Utf8.INSTANCE, StorageHints.EXTENSION, StorageHints.JSON));
      }
    }
    Set<String> names = Set.copyOf(List.of(columns.fieldNames()));
    Map<String, String> metadata = new HashMap<>();
    for (int position = 0; position < fields.size(); position++) {
      Map<String, String> hints = SparkTypes.hintsOf(columns.fields()[position]);
      fields.set(position, carrying(fields.get(position), CarriedMetadata.ofField(hints, names)));
      CarriedMetadata.ofSchema(hints, names).forEach(metadata::putIfAbsent);
    }
    return new Schema(fields, metadata);
  }

  static Field carrying(Field field, Map<String, String> more) {
    Map<String, String> metadata = new HashMap<>(more);
    metadata.putAll(field.getMetadata());
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), null, metadata),
        field.getChildren());
  }

  /**
   * A format that gives back every value of these columns. Maps need 2.2. Lists are safest in 2.0,
   * where no Lance version misreads them, but it would lose the NULLs of a struct.
   */
  static FileFormat formatFor(StructType columns) {
    if (holds(columns, MapType.class)) {
      return FileFormat.V2_2;
    }
    boolean lists =
        of(columns, FileFormat.V2_1).getFields().stream()
            .anyMatch(field -> field.getType() instanceof ArrowType.List);
    return lists && !holds(columns, StructType.class) ? FileFormat.V2_0 : FileFormat.V2_1;
  }

  /** The type without what Lance does not keep: a user-defined class, a collation, a range. */
  static DataType plain(DataType type) {
    if (type instanceof UserDefinedType<?> defined) {
      return plain(defined.sqlType());
    }
    // On Spark 3.5, the last two are no kinds of the first.
    if (Stream.of(StringType.class, VarcharType.class, CharType.class)
        .anyMatch(text -> text.isInstance(type))) {
      return DataTypes.StringType;
    }
    return type instanceof DayTimeIntervalType ? DataTypes.createDayTimeIntervalType() : type;
  }

  private static boolean holds(StructType columns, Class<? extends DataType> kind) {
    return Arrays.stream(columns.fields())
        .anyMatch(
            column ->
                plain(column.dataType()).existsRecursively(part -> kind.isInstance(plain(part))));
  }

  private static boolean isBlob(StructField column) {
    return column.dataType().equals(DataTypes.BinaryType)
        && "true".equals(SparkTypes.hintsOf(column).get(StorageHints.BLOB));
  }

  /** Lance converts JSON only in a column of its own. Deeper down, it stays a string. */
  private static boolean isJson(StructField column) {
    return plain(column.dataType()).equals(DataTypes.StringType)
        && StorageHints.JSON.equals(SparkTypes.hintsOf(column).get(StorageHints.EXTENSION));
  }

  private static Field marked(String name, ArrowType type, String key, String value) {
    return new Field(name, new FieldType(true, type, null, Map.of(key, value)), List.of());
  }

  /** A list, with a fixed size if it has that hint and holds numbers, as a vector does. */
  private static Field list(String name, ArrayType array, Map<String, String> hints, String path) {
    Field item = field("item", array.elementType(), StorageHints.ofElements(hints), path);
    String size = hints.get(StorageHints.FIXED_SIZE);
    if (size == null || !(array.elementType() instanceof NumericType)) {
      return nested(name, ArrowType.List.INSTANCE, List.of(item));
    }
    if (!size.matches("[1-9]\\d{0,8}")) {
      throw new ColumnRefusal(
          path,
          "has the metadata %s = %s. Give a positive number."
              .formatted(StorageHints.FIXED_SIZE, size));
    }
    return nested(name, new ArrowType.FixedSizeList(Integer.parseInt(size)), List.of(item));
  }

  private static List<Field> fields(StructType struct, String prefix) {
    List<Field> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      if (field.name().isEmpty() || field.name().contains("`") || field.name().contains("\0")) {
        throw new ColumnRefusal(
            prefix + field.name(),
            "has a name that is empty or holds a backtick or NUL. Rename it.");
      }
      Map<String, String> hints = SparkTypes.hintsOf(field);
      fields.add(
          carrying(
              field(field.name(), field.dataType(), hints, prefix + field.name()),
              CarriedMetadata.ofField(hints, Set.of())));
    }
    return fields;
  }

  private static Field field(
      String name, DataType declared, Map<String, String> hints, String path) {
    DataType type = plain(declared);
    if (type instanceof StructType struct && struct.fields().length > 0) {
      return nested(name, ArrowType.Struct.INSTANCE, fields(struct, path + "."));
    }
    if (type instanceof ArrayType array) {
      return list(name, array, hints, path);
    }
    if (type instanceof MapType map) {
      Field key = required(field("key", map.keyType(), Map.of(), path));
      Field value = field("value", map.valueType(), StorageHints.ofElements(hints), path);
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

  static Field required(Field field) {
    return new Field(
        field.getName(),
        new FieldType(false, field.getType(), null, field.getMetadata()),
        field.getChildren());
  }
}
