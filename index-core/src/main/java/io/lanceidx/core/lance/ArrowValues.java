package io.lanceidx.core.lance;

import io.lanceidx.core.value.Values;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;

/**
 * Copies Arrow vectors to the heap as the values that Spark sees. It reads their buffers in bulk,
 * which is faster than the vectors' getters and the same in every Arrow version.
 */
final class ArrowValues {
  private ArrowValues() {}

  static Values of(FieldVector vector, DictionaryProvider dictionaries) {
    DictionaryEncoding encoding = vector.getField().getDictionary();
    if (encoding != null) {
      return decode(vector, encoding, dictionaries);
    }
    ArrowType type = HalfFloats.typeOf(vector.getField());
    int size = vector.getValueCount();
    BitSet nulls = nulls(vector);
    return switch (type.getTypeID()) {
      case Null -> new Values.Longs(nulls, new long[size]);
      case Bool, Int, FloatingPoint, Decimal, Date, Timestamp, Duration ->
          ArrowNumbers.of(type, vector.getDataBuffer(), size, nulls);
      case Utf8, Binary -> slices(vector, nulls, offsets(vector, Integer.SIZE));
      case LargeUtf8, LargeBinary -> slices(vector, nulls, offsets(vector, Long.SIZE));
      case FixedSizeBinary ->
          slices(vector, nulls, strides(size, ((ArrowType.FixedSizeBinary) type).getByteWidth()));
      case List, Map -> lists(vector, nulls, offsets(vector, Integer.SIZE), dictionaries);
      case LargeList -> lists(vector, nulls, offsets(vector, Long.SIZE), dictionaries);
      case FixedSizeList ->
          lists(
              vector,
              nulls,
              strides(size, ((ArrowType.FixedSizeList) type).getListSize()),
              dictionaries);
      case Struct ->
          new Values.Structs(
              nulls,
              vector.getChildrenFromFields().stream()
                  .map(field -> of(field, dictionaries))
                  .toList());
      default -> throw new IllegalArgumentException("Arrow type " + type + " can't be read");
    };
  }

  private static BitSet nulls(FieldVector vector) {
    int size = vector.getValueCount();
    BitSet nulls = new BitSet();
    if (vector.getField().getType() instanceof ArrowType.Null) {
      nulls.set(0, size);
    } else if (size > 0 && vector.getNullCount() > 0) {
      nulls = ArrowNumbers.bits(vector.getValidityBuffer(), size);
      nulls.flip(0, size);
    }
    return nulls;
  }

  private static Values decode(
      FieldVector vector, DictionaryEncoding encoding, DictionaryProvider dictionaries) {
    int size = vector.getValueCount();
    BitSet nulls = nulls(vector);
    FieldVector dictionary = dictionaries.lookup(encoding.getId()).getVector();
    if (dictionary.getValueCount() == 0) {
      dictionary.setValueCount(1); // Every row is NULL, and each needs an entry to point at.
    }
    long[] codes = ArrowNumbers.integers(vector.getDataBuffer(), size, encoding.getIndexType());
    int[] entries = new int[size];
    Arrays.setAll(entries, row -> nulls.get(row) ? 0 : (int) codes[row]);
    Values values = of(dictionary, dictionaries);
    nulls.or(values.nullsAt(entries));
    return values.select(entries, nulls);
  }

  private static int[] offsets(FieldVector vector, int bitWidth) {
    int[] offsets = new int[vector.getValueCount() + 1];
    if (offsets.length == 1) {
      return offsets;
    }
    ByteBuffer buffer = ArrowNumbers.view(vector.getOffsetBuffer(), offsets.length, bitWidth / 8);
    if (bitWidth == Integer.SIZE) {
      buffer.asIntBuffer().get(offsets);
    } else {
      Arrays.setAll(offsets, row -> Math.toIntExact(buffer.getLong(row * Long.BYTES)));
    }
    return offsets;
  }

  private static int[] strides(int size, int width) {
    return IntStream.rangeClosed(0, size).map(row -> Math.multiplyExact(row, width)).toArray();
  }

  private static Values slices(FieldVector vector, BitSet nulls, int[] offsets) {
    // A batch can be a window on a far larger buffer.
    int first = offsets[0];
    byte[] data = new byte[offsets[offsets.length - 1] - first];
    if (data.length > 0) {
      vector.getDataBuffer().getBytes(first, data);
    }
    for (int row = 0; row < offsets.length; row++) {
      offsets[row] -= first;
    }
    return new Values.Slices(nulls, data, offsets, ends(offsets));
  }

  private static Values lists(
      FieldVector vector, BitSet nulls, int[] offsets, DictionaryProvider dictionaries) {
    Values elements = of(vector.getChildrenFromFields().get(0), dictionaries);
    return new Values.Lists(nulls, elements, offsets, ends(offsets));
  }

  private static int[] ends(int[] offsets) {
    return Arrays.copyOfRange(offsets, 1, offsets.length);
  }
}
