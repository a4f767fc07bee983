package io.lanceidx.spark.lifecycle;

import com.google.protobuf.Timestamp;
import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.testing.ArrowRows;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.value.StorageHints;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.Decimal;

/** What a table is like, drawn from a seed. Its values are in the forms of {@link ArrowRows}. */
record Shape(
    String format, boolean stableRowIds, Map<String, String> settings, List<Field> columns) {
  /** These have values that searches can be held to, and are never dropped or renamed. */
  static final List<String> SEARCHED = List.of("id", "c", "text", "tags", "vec");

  private static final ArrowType FLOAT = new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
  private static final int DIMENSIONS = 8;

  private static final List<ArrowType> SCALARS =
      List.of(
          ArrowType.Bool.INSTANCE,
          new ArrowType.Int(8, true),
          new ArrowType.Int(16, true),
          TableBuilder.INT,
          TableBuilder.LONG,
          new ArrowType.Int(8, false),
          new ArrowType.Int(16, false),
          new ArrowType.Int(32, false),
          new ArrowType.Int(64, false),
          new ArrowType.FloatingPoint(FloatingPointPrecision.HALF),
          FLOAT,
          TableBuilder.DOUBLE,
          new ArrowType.Decimal(9, 2, 128),
          new ArrowType.Decimal(30, 4, 128),
          TableBuilder.STRING,
          ArrowType.LargeUtf8.INSTANCE,
          ArrowType.Binary.INSTANCE,
          ArrowType.LargeBinary.INSTANCE,
          new ArrowType.FixedSizeBinary(3),
          new ArrowType.Date(DateUnit.DAY),
          new ArrowType.Date(DateUnit.MILLISECOND),
          new ArrowType.Timestamp(TimeUnit.SECOND, null),
          new ArrowType.Timestamp(TimeUnit.MILLISECOND, "UTC"),
          new ArrowType.Timestamp(TimeUnit.MICROSECOND, "Europe/Paris"),
          new ArrowType.Timestamp(TimeUnit.NANOSECOND, null),
          new ArrowType.Duration(TimeUnit.MILLISECOND));

  static Shape draw(Random random, List<String> formats) {
    String format = pick(random, formats);
    Map<String, String> settings = new HashMap<>();
    if (random.nextBoolean()) {
      settings.putAll(
          Map.of(
              "lance.auto_cleanup.interval",
              "1",
              "lance.auto_cleanup.older_than",
              "0s",
              "lance.compaction.compaction_mode",
              "try_binary_copy"));
    }
    List<Field> columns =
        new ArrayList<>(
            List.of(
                Field.nullable("id", TableBuilder.LONG),
                Field.nullable("c", TableBuilder.INT),
                Field.nullable("text", TableBuilder.STRING),
                parent(
                    "tags", ArrowType.List.INSTANCE, Field.nullable("item", TableBuilder.STRING)),
                parent(
                    "vec",
                    new ArrowType.FixedSizeList(DIMENSIONS),
                    Field.nullable("item", FLOAT))));
    for (int extra = 2 + random.nextInt(4); extra > 0; extra--) {
      columns.add(
          column(random, pick(random, List.of("x", "X y", "é", "a-b")) + extra, format, extra));
    }
    return new Shape(format, random.nextInt(3) == 0, settings, columns);
  }

  Shape withJustSearchedColumns(boolean stable) {
    return new Shape(format, stable, settings, columns.subList(0, SEARCHED.size()));
  }

  private static Field column(Random random, String name, String format, long dictionaryId) {
    return switch (random.nextInt(12)) {
      case 0, 1 ->
          format.equals("2.2")
              ? marked(
                  parent(
                      name,
                      ArrowType.Struct.INSTANCE,
                      Field.nullable("data", ArrowType.LargeBinary.INSTANCE),
                      Field.nullable("uri", TableBuilder.STRING)),
                  StorageHints.EXTENSION,
                  "lance.blob.v2")
              : marked(
                  Field.nullable(name, ArrowType.LargeBinary.INSTANCE), StorageHints.BLOB, "true");
      case 2, 3 ->
          new Field(
              name,
              new FieldType(
                  true,
                  TableBuilder.STRING,
                  new DictionaryEncoding(
                      dictionaryId,
                      false,
                      new ArrowType.Int(pick(random, List.of(8, 8, 32)), true))),
              List.of());
      case 4 ->
          marked(
              parent(
                  name,
                  ArrowType.Struct.INSTANCE,
                  Field.notNullable("p", TableBuilder.INT),
                  Field.notNullable("q", TableBuilder.LONG)),
              "packed",
              "true");
      case 5 ->
          marked(
              Field.nullable(name, TableBuilder.STRING), StorageHints.EXTENSION, StorageHints.JSON);
      case 6 ->
          parent(
              name,
              ArrowType.Struct.INSTANCE,
              scalar(random, "p"),
              scalar(random, "q"),
              parent("r", ArrowType.List.INSTANCE, scalar(random, "item")));
      case 7 ->
          parent(
              name,
              random.nextBoolean() ? ArrowType.List.INSTANCE : ArrowType.LargeList.INSTANCE,
              scalar(random, "item"));
      case 8 ->
          format.equals("2.2")
              ? parent(
                  name,
                  new ArrowType.Map(false),
                  new Field(
                      "entries",
                      FieldType.notNullable(ArrowType.Struct.INSTANCE),
                      List.of(Field.notNullable("key", TableBuilder.INT), scalar(random, "value"))))
              : scalar(random, name);
      default -> scalar(random, name);
    };
  }

  private static Field scalar(Random random, String name) {
    Field field = Field.nullable(name, pick(random, SCALARS));
    return HalfFloats.canWrite(field) ? field : scalar(random, name);
  }

  private static Field parent(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.nullable(type), List.of(children));
  }

  static Field marked(Field field, String key, String value) {
    return new Field(
        field.getName(),
        new FieldType(true, field.getType(), null, Map.of(key, value)),
        field.getChildren());
  }

  /** {@code batch} chooses among the vocabularies of dictionaries. */
  static Map<String, Object> row(
      Random random, List<Field> columns, long id, int batch, boolean nullStructs) {
    Map<String, Object> row = new HashMap<>();
    for (Field column : columns) {
      row.put(
          column.getName(),
          switch (column.getName()) {
            case "id" -> id;
            case "c" -> random.nextInt(6) == 0 ? null : (Object) (long) random.nextInt(4);
            case "text" -> "word" + "abcde".charAt(random.nextInt(5)) + " and more";
            case "tags" ->
                random.nextInt(6) == 0
                    ? null
                    : random.ints(random.nextInt(3), 0, 4).mapToObj(tag -> "t" + tag).toList();
            case "vec" -> random.ints(DIMENSIONS, -400, 400).mapToObj(part -> part / 4.0).toList();
            default -> value(random, column, batch, nullStructs);
          });
    }
    return row;
  }

  private static Object value(Random random, Field field, int batch, boolean nullStructs) {
    ArrowType type = field.getType();
    boolean plainStruct = type instanceof ArrowType.Struct && !ArrowTypes.isBlob(field);
    if (field.isNullable()
        && random.nextInt(5) == 0
        && (!plainStruct || (nullStructs && !field.getMetadata().containsKey("packed")))) {
      return null;
    }
    if (field.getDictionary() != null) {
      return "v" + batch % 2 + "-" + random.nextInt(100);
    }
    if (ArrowTypes.isBlob(field)) {
      return pick(
          random,
          List.of("", "one", "two", "six", "b".repeat(random.nextInt(20) == 0 ? 70_000 : 40)));
    }
    if (ArrowTypes.isJson(field)) {
      return "{\"k\":" + random.nextInt(9) + "}";
    }
    return switch (type.getTypeID()) {
      case Bool -> random.nextBoolean();
      case Int -> (long) random.nextInt(100) - (((ArrowType.Int) type).getIsSigned() ? 50 : 0);
      case FloatingPoint -> (random.nextInt(200) - 100) / 4.0;
      case Decimal, Date -> (long) random.nextInt(20_000);
      case Timestamp, Duration -> random.nextInt(1_000_000) * 1_000_000L;
      case FixedSizeBinary -> "f" + (10 + random.nextInt(90));
      case Struct -> {
        Map<String, Object> fields = new HashMap<>();
        field
            .getChildren()
            .forEach(
                child -> fields.put(child.getName(), value(random, child, batch, nullStructs)));
        yield fields;
      }
      case Map ->
          LongStream.range(0, random.nextInt(3))
              .mapToObj(
                  key -> {
                    Map<String, Object> entry = new HashMap<>(Map.of("key", key));
                    entry.put(
                        "value",
                        value(
                            random,
                            field.getChildren().get(0).getChildren().get(1),
                            batch,
                            nullStructs));
                    return entry;
                  })
              .toList();
      case List, LargeList ->
          Stream.generate(() -> value(random, field.getChildren().get(0), batch, nullStructs))
              .limit(random.nextInt(3))
              .toList();
      default -> pick(random, List.of("", "a", "it's", "é", "long ".repeat(9)));
    };
  }

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
