package io.lanceidx.core.lance.encode;

import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.RowValues;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.StorageHints;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Copies rows into a table's Arrow vectors. To build one is to check the schemas: it throws a
 * {@link ColumnRefusal} where they don't match.
 */
public final class RowEncoder {
  private interface Fields {
    long write(RowValues from, IntFunction<ValueVector> to, int index);
  }

  private final NameMatch names;
  private final FileFormat format;
  private final Fields columns;

  public RowEncoder(GivenColumns given, Schema table, FileFormat format) {
    this.names = new NameMatch(given.names());
    this.format = format;
    this.columns = fields(given.type(), table.getFields(), "");
  }

  /** Returns about how many bytes the row takes. The batch must be new: NULLs are skipped. */
  public long write(RowValues row, VectorSchemaRoot batch, int index) {
    return columns.write(row, batch::getVector, index);
  }

  private Fields fields(ColumnType.Struct given, List<Field> stored, String prefix) {
    int[] ordinals =
        names.match(given.names(), stored.stream().map(Field::getName).toList(), prefix);
    Encoder[] encoders = new Encoder[ordinals.length];
    for (int i = 0; i < encoders.length; i++) {
      Field field = stored.get(i);
      encoders[i] =
          nullable(given.fields().get(ordinals[i]).type(), field, prefix + field.getName());
    }
    return (from, to, index) -> {
      long bytes = 0;
      for (int i = 0; i < encoders.length; i++) {
        bytes += encoders[i].write(from, ordinals[i], to.apply(i), index);
      }
      return bytes;
    };
  }

  private Encoder nullable(ColumnType given, Field field, String path) {
    Encoder absent = absent(field, path);
    if (given == ColumnType.Scalar.VOID) {
      return absent;
    }
    Encoder present = present(given, field, path);
    return (from, ordinal, to, index) ->
        (from.isNull(ordinal) ? absent : present).write(from, ordinal, to, index);
  }

  private Encoder absent(Field field, String path) {
    boolean lost = field.getType() instanceof ArrowType.Struct && !format.keepsNullStructs();
    boolean padded = !field.getChildren().isEmpty();
    return (from, ordinal, to, index) -> {
      if (!field.isNullable()) {
        throw new ColumnRefusal(path, "is not nullable in the table, but holds a NULL.");
      }
      if (lost) {
        throw new ColumnRefusal(
            path,
            "holds a NULL struct, which file format %s can't store. Overwrite the table in format 2.1."
                .formatted(format));
      }
      return padded ? padChildren(to, index) : Long.BYTES;
    };
  }

  private Encoder present(ColumnType given, Field field, String path) {
    ArrowType type = field.getType();
    if (given instanceof ColumnType.Struct struct && type instanceof ArrowType.Struct) {
      Fields fields = fields(struct, field.getChildren(), path + ".");
      return (from, ordinal, to, index) -> {
        StructVector vector = (StructVector) to;
        vector.setIndexDefined(index);
        return fields.write(
            from.getStruct(ordinal, struct.fields().size()), vector::getChildByOrdinal, index);
      };
    }
    if (given instanceof ColumnType.MapOf map && type instanceof ArrowType.Map) {
      return map(map, field.getChildren().get(0).getChildren(), path);
    }
    boolean isList =
        type instanceof ArrowType.List
            || type instanceof ArrowType.LargeList
            || type instanceof ArrowType.FixedSizeList;
    if (given instanceof ColumnType.ListOf array && isList) {
      return list(nullable(array.element(), field.getChildren().get(0), path + ".element"), path);
    }
    return ScalarEncoders.of(given, field, path);
  }

  private static Encoder list(Encoder element, String path) {
    return (from, ordinal, to, index) -> {
      RowValues array = from.getList(ordinal);
      int size = array.size();
      if (to instanceof FixedSizeListVector vector && vector.getListSize() != size) {
        throw new ColumnRefusal(
            path,
            ("holds lists of %d values in the table, not of %d. A new table takes the size from the column's metadata, "
                    + StorageHints.FIXED_SIZE
                    + ".")
                .formatted(vector.getListSize(), size));
      }
      int first = addList(to, index, size);
      ValueVector elements = ((FieldVector) to).getChildrenFromFields().get(0);
      long bytes = Integer.BYTES;
      for (int i = 0; i < size; i++) {
        bytes += element.write(array, i, elements, first + i);
      }
      return bytes;
    };
  }

  private Encoder map(ColumnType.MapOf given, List<Field> entry, String path) {
    if (!format.holdsMaps()) {
      throw new ColumnRefusal(
          path, "holds a map, which needs file format 2.2. Use that, or write its map_entries.");
    }
    Encoder key = nullable(given.key(), entry.get(0), path + ".key");
    Encoder value = nullable(given.value(), entry.get(1), path + ".value");
    return (from, ordinal, to, index) -> {
      RowValues keys = from.getMapKeys(ordinal);
      RowValues values = from.getMapValues(ordinal);
      StructVector entries = (StructVector) ((MapVector) to).getDataVector();
      int first = addList(to, index, keys.size());
      long bytes = Integer.BYTES;
      for (int i = 0; i < keys.size(); i++) {
        entries.setIndexDefined(first + i);
        bytes += key.write(keys, i, entries.getChildByOrdinal(0), first + i);
        bytes += value.write(values, i, entries.getChildByOrdinal(1), first + i);
      }
      return bytes;
    };
  }

  /** Returns the index of the list's first element. */
  private static int addList(ValueVector to, int index, int size) {
    if (to instanceof ListVector vector) {
      int first = vector.startNewValue(index);
      vector.endValue(index, size);
      return first;
    }
    if (to instanceof LargeListVector vector) {
      long first = vector.startNewValue(index);
      vector.endValue(index, size);
      return Math.toIntExact(first);
    }
    return ((FixedSizeListVector) to).startNewValue(index);
  }

  /**
   * Fills in the child values of a NULL struct or fixed-size list. Arrow still keeps room for them,
   * and some of their fields forbid NULL.
   */
  private static long padChildren(ValueVector parent, int index) {
    long bytes = Long.BYTES;
    if (parent instanceof StructVector struct) {
      for (int child = 0; child < struct.size(); child++) {
        bytes += pad(struct.getChildByOrdinal(child), index);
      }
    } else if (parent instanceof FixedSizeListVector list) {
      for (int i = 0; i < list.getListSize(); i++) {
        bytes += pad(list.getDataVector(), index * list.getListSize() + i);
      }
    }
    return bytes;
  }

  private static long pad(ValueVector child, int index) {
    if (!child.getField().isNullable()) {
      if (child instanceof BaseFixedWidthVector vector) {
        vector.setIndexDefined(index);
      } else if (child instanceof BaseVariableWidthVector vector) {
        vector.setSafe(index, new byte[0]);
      } else if (child instanceof BaseLargeVariableWidthVector vector) {
        vector.setSafe(index, new byte[0]);
      } else if (child instanceof StructVector vector) {
        vector.setIndexDefined(index);
      } else {
        addList(child, index, 0);
      }
    }
    return padChildren(child, index);
  }
}
