package io.lanceidx.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;

/**
 * Writes rows of any Lance type as an Arrow file. A number, a decimal's digits, a day and a time in
 * microseconds are a Long, a float is a Double, and bytes are a String. A struct is a Map, and a
 * map a List of such structs. A dictionary-encoded field has the type of its values.
 */
public final class ArrowRows {
  private final Map<Long, Dictionary> dictionaries = new HashMap<>();
  private final Map<Long, List<Object>> entries = new HashMap<>();

  private ArrowRows() {}

  public static Path file(Schema schema, Collection<? extends Map<String, ?>> rows) {
    ArrowRows writer = new ArrowRows();
    List<Field> fields =
        schema.getFields().stream()
            .map(
                field ->
                    DictionaryUtility.toMemoryFormat(
                        field, LanceRuntime.allocator(), writer.dictionaries))
            .toList();
    Path file = TestTables.newPath("rows.arrow");
    try (VectorSchemaRoot batch =
        VectorSchemaRoot.create(
            new Schema(fields, schema.getCustomMetadata()), LanceRuntime.allocator())) {
      batch.allocateNew();
      writer.dictionaries.values().forEach(each -> each.getVector().allocateNew());
      int at = 0;
      for (Map<String, ?> row : rows) {
        for (FieldVector vector : batch.getFieldVectors()) {
          writer.set(vector, at, row.get(vector.getName()));
        }
        at++;
      }
      batch.setRowCount(at);
      writer.dictionaries.forEach(
          (id, each) ->
              each.getVector().setValueCount(writer.entries.getOrDefault(id, List.of()).size()));
      try (ArrowFileWriter out =
          new ArrowFileWriter(
              batch,
              new DictionaryProvider.MapDictionaryProvider(
                  writer.dictionaries.values().toArray(Dictionary[]::new)),
              Channels.newChannel(Files.newOutputStream(file)))) {
        out.writeBatch();
      }
      return file;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    } finally {
      writer.dictionaries.values().forEach(each -> each.getVector().close());
    }
  }

  private void set(FieldVector vector, int at, Object value) {
    Field field = vector.getField();
    if (value == null) {
      setNull(vector, at);
    } else if (field.getDictionary() != null) {
      List<Object> known =
          entries.computeIfAbsent(field.getDictionary().getId(), any -> new ArrayList<>());
      if (!known.contains(value)) {
        set(dictionaries.get(field.getDictionary().getId()).getVector(), known.size(), value);
        known.add(value);
      }
      ((BaseIntVector) vector).setWithPossibleTruncate(at, known.indexOf(value));
    } else if (vector instanceof StructVector struct) {
      struct.setIndexDefined(at);
      Map<?, ?> fields =
          value instanceof Map<?, ?> map ? map : Map.of("data", value); // A blob of format 2.2.
      struct.getChildrenFromFields().forEach(child -> set(child, at, fields.get(child.getName())));
    } else if (value instanceof List<?> elements) {
      int first = startList(vector, at, elements.size());
      for (Object element : elements) {
        set(vector.getChildrenFromFields().get(0), first++, element);
      }
    } else if (vector instanceof BaseVariableWidthVector bytes) {
      bytes.setSafe(at, value.toString().getBytes(UTF_8));
    } else if (vector instanceof BaseLargeVariableWidthVector bytes) {
      bytes.setSafe(at, value.toString().getBytes(UTF_8));
    } else if (vector instanceof BitVector bits) {
      bits.setSafe(at, (Boolean) value ? 1 : 0);
    } else {
      BaseFixedWidthVector fixed = (BaseFixedWidthVector) vector;
      fixed.setIndexDefined(at);
      fixed
          .getDataBuffer()
          .setBytes(
              (long) at * fixed.getTypeWidth(),
              bytesOf(field.getType(), value),
              0,
              fixed.getTypeWidth());
    }
  }

  /** Arrow keeps room for the parts of a NULL struct or vector. */
  private void setNull(FieldVector vector, int at) {
    if (vector instanceof StructVector) {
      vector.getChildrenFromFields().forEach(child -> setNull(child, at));
    }
  }

  private static int startList(FieldVector vector, int at, int size) {
    if (vector instanceof FixedSizeListVector lists) {
      return lists.startNewValue(at);
    }
    if (vector instanceof LargeListVector lists) {
      int first = (int) lists.startNewValue(at);
      lists.endValue(at, size);
      return first;
    }
    int first = ((ListVector) vector).startNewValue(at);
    ((ListVector) vector).endValue(at, size);
    return first;
  }

  private static byte[] bytesOf(ArrowType type, Object value) {
    ByteBuffer bytes = ByteBuffer.allocate(32).order(ByteOrder.LITTLE_ENDIAN);
    if (type instanceof ArrowType.FloatingPoint floating) {
      double number = (Double) value;
      int single = Float.floatToIntBits((float) number);
      switch (floating.getPrecision()) {
        case HALF ->
            bytes.putInt(
                number == 0
                    ? 0
                    : (single >>> 31 << 15)
                        | (((single >>> 23 & 0xff) - 112) << 10)
                        | (single >>> 13 & 0x3ff));
        case SINGLE -> bytes.putInt(single);
        case DOUBLE -> bytes.putDouble(number);
      }
    } else if (value instanceof Long number) {
      long stored = inUnitOf(type, number);
      bytes.putLong(stored).putLong(stored >> 63).putLong(stored >> 63).putLong(stored >> 63);
    } else {
      bytes.put(value.toString().getBytes(UTF_8));
    }
    return bytes.array();
  }

  private static long inUnitOf(ArrowType type, long value) {
    if (type instanceof ArrowType.Date date) {
      return date.getUnit() == DateUnit.DAY ? value : value * 86_400_000;
    }
    var unit =
        type instanceof ArrowType.Timestamp time
            ? time.getUnit()
            : type instanceof ArrowType.Duration span ? span.getUnit() : null;
    return unit == null
        ? value
        : java.util.concurrent.TimeUnit.valueOf(unit.name() + "S")
            .convert(value, java.util.concurrent.TimeUnit.MICROSECONDS);
  }
}
