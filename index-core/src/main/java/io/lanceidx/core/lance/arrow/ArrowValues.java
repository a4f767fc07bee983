package io.lanceidx.core.lance.arrow;

import com.google.protobuf.Timestamp;
import io.lanceidx.core.format.BinaryJson;
import io.lanceidx.core.value.ColumnValues;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;

/**
 * Copies Arrow vectors to the heap as the values that Spark sees. It reads their buffers in bulk,
 * which is faster than the vectors' getters and the same in every Arrow version.
 */
public final class ArrowValues {
  private ArrowValues() {}

  public static ColumnValues of(FieldVector vector, DictionaryProvider dictionaries) {
    return of(vector, dictionaries, 0, vector.getValueCount());
  }

  /** The {@code size} rows from {@code first} on. */
  public static ColumnValues of(
      FieldVector vector, DictionaryProvider dictionaries, int first, int size) {
    BitSet nulls = nulls(vector, first, size);
    DictionaryEncoding encoding = vector.getField().getDictionary();
    if (encoding != null) {
      long[] codes =
          ArrowNumbers.integers(fixedWidth(vector, first), size, encoding.getIndexType());
      return decode(codes, nulls, dictionaries.lookup(encoding.getId()).getVector(), dictionaries);
    }
    ArrowType type = HalfFloats.typeOf(vector.getField());
    return switch (type.getTypeID()) {
      case Null -> new ColumnValues.Longs(nulls, new long[size]);
      case Bool ->
          ArrowNumbers.booleans(
              ArrowNumbers.bits(vector.getDataBuffer(), first, size), size, nulls);
      case Int, FloatingPoint, Decimal, Date, Timestamp, Duration ->
          ArrowNumbers.of(type, fixedWidth(vector, first), size, nulls);
      case Utf8, Binary, LargeUtf8, LargeBinary, FixedSizeBinary -> {
        int[] offsets = offsets(vector, first, size);
        byte[] data = new byte[offsets[size]];
        if (data.length > 0) {
          vector.getDataBuffer().getBytes(offset(vector, first), data);
        }
        yield type instanceof ArrowType.LargeBinary && ArrowTypes.isJson(vector.getField())
            ? jsonTexts(nulls, data, offsets)
            : new ColumnValues.Slices(nulls, data, offsets, ends(offsets));
      }
      case List, Map, LargeList, FixedSizeList -> {
        int[] offsets = offsets(vector, first, size);
        int start = size == 0 ? 0 : Math.toIntExact(offset(vector, first));
        ColumnValues elements =
            of(vector.getChildrenFromFields().get(0), dictionaries, start, offsets[size]);
        yield new ColumnValues.Lists(nulls, elements, offsets, ends(offsets));
      }
      case Struct ->
          new ColumnValues.Structs(
              nulls,
              vector.getChildrenFromFields().stream()
                  .map(field -> of(field, dictionaries, first, size))
                  .toList());
      default -> throw new IllegalArgumentException("Arrow type " + type + " can't be read");
    };
  }

  /** Which of those rows are NULL. An entry of a dictionary can be, too. */
  public static BitSet nullsOf(
      FieldVector vector, DictionaryProvider dictionaries, int first, int size) {
    return vector.getField().getDictionary() == null
        ? nulls(vector, first, size)
        : of(vector, dictionaries, first, size).nulls();
  }

  /** About how much heap a copy of those rows takes. */
  public static long bytesOf(FieldVector vector, int first, int size) {
    long bytes = (long) Long.BYTES * size;
    ArrowType type = vector.getField().getType();
    List<FieldVector> children = vector.getChildrenFromFields();
    if (size == 0 || type instanceof ArrowType.Struct) {
      return children.stream().mapToLong(child -> bytesOf(child, first, size)).sum();
    }
    if (offsetBytes(type) == 0 && stride(type) == 0) {
      return bytes;
    }
    long start = offset(vector, first);
    long length = offset(vector, first + size) - start;
    return bytes
        + (children.isEmpty() ? length : bytesOf(children.get(0), (int) start, (int) length));
  }

  private static ColumnValues jsonTexts(BitSet nulls, byte[] data, int[] offsets) {
    ByteArrayOutputStream texts = new ByteArrayOutputStream();
    int[] starts = new int[offsets.length];
    for (int row = 0; row + 1 < offsets.length; row++) {
      if (!nulls.get(row)) {
        int length = offsets[row + 1] - offsets[row];
        texts.writeBytes(BinaryJson.toText(ByteBuffer.wrap(data).slice(offsets[row], length)));
      }
      starts[row + 1] = texts.size();
    }
    return new ColumnValues.Slices(nulls, texts.toByteArray(), starts, ends(starts));
  }

  private static ArrowBuf fixedWidth(FieldVector vector, int first) {
    return ArrowNumbers.from(
        vector.getDataBuffer(), first, ((BaseFixedWidthVector) vector).getTypeWidth());
  }

  private static BitSet nulls(FieldVector vector, int first, int size) {
    BitSet nulls = new BitSet();
    if (vector.getField().getType() instanceof ArrowType.Null) {
      nulls.set(0, size);
    } else if (size > 0) {
      BitSet valid = ArrowNumbers.bits(vector.getValidityBuffer(), first, size);
      if (valid.nextClearBit(0) < size) {
        valid.flip(0, size);
        return valid;
      }
    }
    return nulls;
  }

  private static ColumnValues decode(
      long[] codes, BitSet nulls, FieldVector dictionary, DictionaryProvider dictionaries) {
    if (dictionary.getValueCount() == 0) {
      dictionary.setValueCount(1); // Every row is NULL, and each needs an entry to point at.
    }
    int[] entries = new int[codes.length];
    Arrays.setAll(entries, row -> nulls.get(row) ? 0 : (int) codes[row]);
    ColumnValues values = of(dictionary, dictionaries);
    nulls.or(values.nullsAt(entries));
    return values.select(entries, nulls);
  }

  /** Where each row's bytes or elements start, counted from the first row's, and where they end. */
  private static int[] offsets(FieldVector vector, int first, int size) {
    int[] offsets = new int[size + 1];
    if (size == 0) {
      return offsets;
    }
    long base = offset(vector, first);
    if (offsetBytes(vector.getField().getType()) == Integer.BYTES) {
      ArrowNumbers.view(
              ArrowNumbers.from(vector.getOffsetBuffer(), first, Integer.BYTES),
              size + 1,
              Integer.BYTES)
          .asIntBuffer()
          .get(offsets);
      for (int row = 0; row <= size; row++) {
        offsets[row] -= (int) base;
      }
    } else {
      Arrays.setAll(offsets, row -> Math.toIntExact(offset(vector, first + row) - base));
    }
    return offsets;
  }

  private static long offset(FieldVector vector, int row) {
    ArrowType type = vector.getField().getType();
    return switch (offsetBytes(type)) {
      case Integer.BYTES -> vector.getOffsetBuffer().getInt((long) row * Integer.BYTES);
      case Long.BYTES -> vector.getOffsetBuffer().getLong((long) row * Long.BYTES);
      default -> (long) row * stride(type);
    };
  }

  private static int offsetBytes(ArrowType type) {
    return switch (type.getTypeID()) {
      case Utf8, Binary, List, Map -> Integer.BYTES;
      case LargeUtf8, LargeBinary, LargeList -> Long.BYTES;
      default -> 0;
    };
  }

  /** How many bytes or elements each row has, if all have the same. */
  private static int stride(ArrowType type) {
    if (type instanceof ArrowType.FixedSizeList list) {
      return list.getListSize();
    }
    return type instanceof ArrowType.FixedSizeBinary binary ? binary.getByteWidth() : 0;
  }

  private static int[] ends(int[] offsets) {
    return Arrays.copyOfRange(offsets, 1, offsets.length);
  }
}
