package io.lanceidx.spark.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.ArrowRows;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The columns and rows that one version must have. Its values are in the forms of {@link
 * ArrowRows}.
 */
record Model(List<Field> columns, NavigableMap<Long, Map<String, Object>> rows) {
  Model with(Collection<Map<String, Object>> added) {
    NavigableMap<Long, Map<String, Object>> all = new TreeMap<>(rows);
    added.forEach(row -> all.put((Long) row.get("id"), row));
    return new Model(columns, all);
  }

  Model where(LongPredicate id) {
    NavigableMap<Long, Map<String, Object>> kept = new TreeMap<>(rows);
    kept.keySet().removeIf(each -> !id.test(each));
    return new Model(columns, kept);
  }

  List<Long> idsWhere(Predicate<Map<String, Object>> test) {
    return rows.values().stream().filter(test).map(row -> (Long) row.get("id")).toList();
  }

  Model adding(Field column) {
    NavigableMap<Long, Map<String, Object>> all = new TreeMap<>();
    rows.forEach(
        (id, row) ->
            all.computeIfAbsent(id, any -> new HashMap<>(row)).put(column.getName(), null));
    return new Model(Stream.concat(columns.stream(), Stream.of(column)).toList(), all);
  }

  Model setting(String column, Function<Map<String, Object>, Object> value) {
    NavigableMap<Long, Map<String, Object>> all = new TreeMap<>();
    rows.forEach(
        (id, row) ->
            all.computeIfAbsent(id, any -> new HashMap<>(row)).put(column, value.apply(row)));
    return new Model(columns, all);
  }

  /** A null name drops the column or field. */
  Model renaming(List<String> path, String name) {
    NavigableMap<Long, Map<String, Object>> all = new TreeMap<>();
    rows.forEach((id, row) -> all.put(id, renamed(row, path, name)));
    return new Model(renamed(columns, path, name), all);
  }

  private static List<Field> renamed(List<Field> fields, List<String> path, String name) {
    return fields.stream()
        .filter(field -> name != null || path.size() > 1 || !field.getName().equals(path.get(0)))
        .map(
            field -> {
              if (!field.getName().equals(path.get(0))) {
                return field;
              }
              return path.size() == 1
                  ? new Field(name, field.getFieldType(), field.getChildren())
                  : new Field(
                      field.getName(),
                      field.getFieldType(),
                      renamed(field.getChildren(), path.subList(1, path.size()), name));
            })
        .toList();
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Object> renamed(
      Map<String, Object> values, List<String> path, String name) {
    Map<String, Object> copy = new HashMap<>(values);
    Object value = copy.remove(path.get(0));
    if (path.size() > 1) {
      copy.put(
          path.get(0),
          value == null
              ? null
              : renamed((Map<String, Object>) value, path.subList(1, path.size()), name));
    } else if (name != null) {
      copy.put(name, value);
    }
    return copy;
  }

  /** Takes what Spark or the connector gives. */
  void assertIs(String what, StructType schema, List<Object> found) {
    assertThat(schema.fieldNames())
        .as(what)
        .containsExactlyElementsOf(columns.stream().map(Field::getName).toList());
    assertThat(found.stream().map(row -> ((Map<?, ?>) row).get("id")).sorted().toList())
        .as(what)
        .isEqualTo(List.copyOf(rows.keySet()));
    found.forEach(
        row -> assertThat(row).as(what).isEqualTo(rows.get((Long) ((Map<?, ?>) row).get("id"))));
  }

  static Object fromCatalyst(Object value, DataType type) {
    if (value instanceof InternalRow row) {
      Map<String, Object> fields = new HashMap<>();
      for (StructField field : ((StructType) type).fields()) {
        fields.put(
            field.name(),
            row.isNullAt(fields.size())
                ? null
                : fromCatalyst(row.get(fields.size(), field.dataType()), field.dataType()));
      }
      return fields;
    }
    if (value instanceof MapData map) {
      List<?> keys = listOf(map.keyArray(), ((MapType) type).keyType());
      List<?> values = listOf(map.valueArray(), ((MapType) type).valueType());
      return IntStream.range(0, keys.size())
          .mapToObj(
              at -> {
                Map<String, Object> entry = new HashMap<>(Map.of("key", keys.get(at)));
                entry.put("value", values.get(at));
                return entry;
              })
          .toList();
    }
    if (value instanceof ArrayData array) {
      return listOf(array, ((ArrayType) type).elementType());
    }
    if (value instanceof Number number) {
      return value instanceof Float || value instanceof Double
          ? (Object) number.doubleValue()
          : (Object) number.longValue();
    }
    if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal().unscaledValue().longValueExact();
    }
    return value instanceof byte[] bytes
        ? new String(bytes, UTF_8)
        : value instanceof UTF8String ? value.toString() : value;
  }

  private static List<?> listOf(ArrayData array, DataType element) {
    return IntStream.range(0, array.numElements())
        .mapToObj(at -> array.isNullAt(at) ? null : fromCatalyst(array.get(at, element), element))
        .toList();
  }

  static List<Row> toSpark(Collection<Map<String, Object>> rows, StructType schema) {
    return rows.stream()
        .map(row -> (Row) CatalystTypeConverters.convertToScala(toCatalyst(row, schema), schema))
        .toList();
  }

  private static Object toCatalyst(Object value, DataType type) {
    if (value instanceof Map<?, ?> fields) {
      return new GenericInternalRow(
          Stream.of(((StructType) type).fields())
              .map(field -> toCatalyst(fields.get(field.name()), field.dataType()))
              .toArray());
    }
    if (value instanceof List<?> elements) {
      return type instanceof MapType map
          ? new ArrayBasedMapData(
              arrayOf(
                  elements.stream().map(entry -> ((Map<?, ?>) entry).get("key")), map.keyType()),
              arrayOf(
                  elements.stream().map(entry -> ((Map<?, ?>) entry).get("value")),
                  map.valueType()))
          : arrayOf(elements.stream(), ((ArrayType) type).elementType());
    }
    if (value instanceof String text) {
      return type.equals(DataTypes.BinaryType) ? text.getBytes(UTF_8) : UTF8String.fromString(text);
    }
    if (value instanceof Long digits && type instanceof DecimalType decimal) {
      return Decimal.apply(
          BigDecimal.valueOf(digits, decimal.scale()), decimal.precision(), decimal.scale());
    }
    if (!(value instanceof Number number)) {
      return value;
    }
    return switch (type.typeName()) {
      case "byte" -> (Object) number.byteValue();
      case "short" -> (Object) number.shortValue();
      case "integer", "date" -> (Object) number.intValue();
      case "float" -> (Object) number.floatValue();
      default -> value;
    };
  }

  private static ArrayData arrayOf(Stream<?> elements, DataType type) {
    return new GenericArrayData(elements.map(element -> toCatalyst(element, type)).toArray());
  }
}
