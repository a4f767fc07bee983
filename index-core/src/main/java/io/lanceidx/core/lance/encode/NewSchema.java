package io.lanceidx.core.lance.encode;

import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.value.CarriedMetadata;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnType.Scalar;
import io.lanceidx.core.value.StorageHints;
import java.util.ArrayList;
import java.util.HashMap;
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

/** The Arrow schema of a table that is made from given columns. */
public final class NewSchema {
  private static final Set<String> RESERVED =
      Set.of(
          "_rowid",
          "_rowaddr",
          "_rowoffset",
          "_row_created_at_version",
          "_row_last_updated_at_version");

  /** Void is left out: Arrow 12 exports it with the wrong length, which aborts the JVM. */
  private static final Map<ColumnType, ArrowType> SCALARS =
      Map.ofEntries(
          Map.entry(Scalar.BOOLEAN, ArrowType.Bool.INSTANCE),
          Map.entry(Scalar.BYTE, new ArrowType.Int(8, true)),
          Map.entry(Scalar.SHORT, new ArrowType.Int(16, true)),
          Map.entry(Scalar.INT, new ArrowType.Int(32, true)),
          Map.entry(Scalar.LONG, new ArrowType.Int(64, true)),
          Map.entry(Scalar.FLOAT, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
          Map.entry(Scalar.DOUBLE, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
          Map.entry(Scalar.STRING, ArrowType.Utf8.INSTANCE),
          Map.entry(Scalar.BINARY, ArrowType.Binary.INSTANCE),
          Map.entry(Scalar.DATE, new ArrowType.Date(DateUnit.DAY)),
          Map.entry(Scalar.TIMESTAMP, new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC")),
          Map.entry(Scalar.TIMESTAMP_NTZ, new ArrowType.Timestamp(TimeUnit.MICROSECOND, null)),
          Map.entry(Scalar.DURATION, new ArrowType.Duration(TimeUnit.MICROSECOND)));

  private NewSchema() {}

  /**
   * Throws a {@link ColumnRefusal} for a name or a type that Lance does not take. The primary key
   * is declared if the columns include it.
   */
  public static Schema of(GivenColumns given, FileFormat format, List<List<String>> primaryKey) {
    List<ColumnType.Field> columns = given.type().fields();
    Set<String> names = Set.copyOf(given.type().names());
    boolean keepsKey =
        primaryKey.stream().allMatch(path -> path.size() == 1 && names.contains(path.get(0)));
    List<Field> fields = fields(given.type(), "");
    Map<String, String> metadata = new HashMap<>();
    for (int position = 0; position < fields.size(); position++) {
      ColumnType.Field column = columns.get(position);
      Field field =
          carrying(
              asColumn(column, fields.get(position), format),
              CarriedMetadata.ofField(column.hints(), names));
      if (keepsKey && primaryKey.contains(List.of(column.name()))) {
        field = required(carrying(field, Map.of("lance-schema:unenforced-primary-key", "true")));
      }
      fields.set(position, given.required().contains(column.name()) ? required(field) : field);
      CarriedMetadata.ofSchema(column.hints(), names).forEach(metadata::putIfAbsent);
    }
    Schema schema = new Schema(fields, metadata);
    new RowEncoder(given, schema, format); // It has checks of its own.
    return schema;
  }

  /**
   * Only a column of its own can hold blobs or JSON. Deeper down, they stay binaries and strings.
   */
  private static Field asColumn(ColumnType.Field column, Field plain, FileFormat format) {
    if (RESERVED.contains(column.name())) {
      throw new ColumnRefusal(column.name(), "has a name that Lance reserves. Rename it.");
    }
    if (column.name().contains(".")) {
      throw new ColumnRefusal(
          column.name(), "has a dot in its name, which Lance forbids. Rename it.");
    }
    // Format 2.2 has another kind of blob, which is not written. It gets a plain binary column.
    if (format != FileFormat.V2_2
        && column.type() == Scalar.BINARY
        && "true".equals(column.hints().get(StorageHints.BLOB))) {
      return marked(column.name(), ArrowType.LargeBinary.INSTANCE, StorageHints.BLOB, "true");
    }
    return column.type() == Scalar.STRING
            && StorageHints.JSON.equals(column.hints().get(StorageHints.EXTENSION))
        ? marked(column.name(), ArrowType.Utf8.INSTANCE, StorageHints.EXTENSION, StorageHints.JSON)
        : plain;
  }

  private static Field carrying(Field field, Map<String, String> more) {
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
  public static FileFormat formatFor(ColumnType.Struct columns) {
    if (holds(columns, ColumnType.MapOf.class)) {
      return FileFormat.V2_2;
    }
    boolean lists =
        fields(columns, "").stream().anyMatch(field -> field.getType() instanceof ArrowType.List);
    return lists && !holds(columns, ColumnType.Struct.class) ? FileFormat.V2_0 : FileFormat.V2_1;
  }

  private static boolean holds(ColumnType.Struct columns, Class<? extends ColumnType> kind) {
    return columns.children().stream().flatMap(ColumnType::flatten).anyMatch(kind::isInstance);
  }

  private static Field marked(String name, ArrowType type, String key, String value) {
    return new Field(name, new FieldType(true, type, null, Map.of(key, value)), List.of());
  }

  /** A list, with a fixed size if it has that hint and holds numbers, as a vector does. */
  private static Field list(
      String name, ColumnType element, Map<String, String> hints, String path) {
    Field item = field("item", element, StorageHints.ofElements(hints), path);
    String size = hints.get(StorageHints.FIXED_SIZE);
    if (size == null
        || !(element.isIntegral()
            || element.isFloating()
            || element instanceof ColumnType.Decimal)) {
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

  private static List<Field> fields(ColumnType.Struct struct, String prefix) {
    List<Field> fields = new ArrayList<>();
    for (ColumnType.Field field : struct.fields()) {
      if (field.name().isEmpty() || field.name().contains("`") || field.name().contains("\0")) {
        throw new ColumnRefusal(
            prefix + field.name(),
            "has a name that is empty or holds a backtick or NUL. Rename it.");
      }
      Map<String, String> hints = field.hints();
      fields.add(
          carrying(
              field(field.name(), field.type(), hints, prefix + field.name()),
              CarriedMetadata.ofField(hints, Set.of())));
    }
    return fields;
  }

  private static Field field(String name, ColumnType type, Map<String, String> hints, String path) {
    if (type instanceof ColumnType.Struct struct && !struct.fields().isEmpty()) {
      return nested(name, ArrowType.Struct.INSTANCE, fields(struct, path + "."));
    }
    if (type instanceof ColumnType.ListOf list) {
      return list(name, list.element(), hints, path);
    }
    if (type instanceof ColumnType.MapOf map) {
      Field key = required(field("key", map.key(), Map.of(), path));
      Field value = field("value", map.value(), StorageHints.ofElements(hints), path);
      Field entries = required(nested("entries", ArrowType.Struct.INSTANCE, List.of(key, value)));
      return nested(name, new ArrowType.Map(false), List.of(entries));
    }
    if (type instanceof ColumnType.Decimal decimal && decimal.scale() >= 0) {
      return Field.nullable(name, new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128));
    }
    ArrowType scalar = SCALARS.get(type);
    if (scalar == null) {
      throw new ColumnRefusal(
          path, "holds %s, which is not written. Cast it, or drop it.".formatted(type.sql()));
    }
    return Field.nullable(name, scalar);
  }

  private static Field nested(String name, ArrowType type, List<Field> children) {
    return new Field(name, FieldType.nullable(type), children);
  }

  private static Field required(Field field) {
    return new Field(
        field.getName(),
        new FieldType(false, field.getType(), null, field.getMetadata()),
        field.getChildren());
  }
}
