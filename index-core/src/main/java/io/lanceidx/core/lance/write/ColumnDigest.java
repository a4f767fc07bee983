package io.lanceidx.core.lance.write;

import io.lanceidx.core.value.Hashes;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/**
 * A hash of one column's values in order, however they are cut into batches or given dictionary
 * codes.
 */
public final class ColumnDigest {

  /** Outside the range of the lengths and hashes that stand for other values. */
  private static final long NULL = Long.MAX_VALUE;

  private final CRC32C checksum = new CRC32C();
  private long hash;

  public void add(FieldVector batch, DictionaryProvider dictionaries) {
    add(batch, dictionaries, field -> true);
  }

  /** Leaves out the fields of structs that don't pass the test. */
  public void add(
      FieldVector batch, DictionaryProvider dictionaries, Predicate<FieldVector> counts) {
    IntConsumer values = new Walk(dictionaries, counts).nullable(batch);
    for (int row = 0; row < batch.getValueCount(); row++) {
      values.accept(row);
    }
  }

  /** Leaves out the rows that don't pass the test. The batch has no dictionary. */
  public void addRows(FieldVector batch, IntPredicate counts) {
    IntStream.range(0, batch.getValueCount())
        .filter(counts)
        .forEach(
            new Walk(new DictionaryProvider.MapDictionaryProvider(), field -> true)
                .nullable(batch));
  }

  public boolean matches(ColumnDigest other) {
    return hash == other.hash;
  }

  private void mix(long value) {
    hash = Long.rotateLeft((hash + value + 1) * Hashes.MIX, Integer.SIZE);
  }

  private void mix(ArrowBuf buffer, long start, long length) {
    checksum.reset();
    checksum.update(buffer.nioBuffer(start, Math.toIntExact(length)));
    mix(length << Integer.SIZE | checksum.getValue());
  }

  /** Makes, for a vector, what mixes in the value at an index. */
  private final class Walk {
    private final DictionaryProvider dictionaries;
    private final Predicate<FieldVector> counts;

    Walk(DictionaryProvider dictionaries, Predicate<FieldVector> counts) {
      this.dictionaries = dictionaries;
      this.counts = counts;
    }

    IntConsumer nullable(FieldVector vector) {
      IntConsumer present = present(vector);
      return index -> {
        if (vector.isNull(index)) {
          mix(NULL);
        } else {
          present.accept(index);
        }
      };
    }

    private IntConsumer present(FieldVector vector) {
      if (vector.getField().getDictionary() != null) {
        FieldVector entries =
            dictionaries.lookup(vector.getField().getDictionary().getId()).getVector();
        IntConsumer entry = nullable(entries);
        return index -> {
          long code = ((BaseIntVector) vector).getValueAsLong(index);
          if (code >= 0 && code < entries.getValueCount()) {
            entry.accept((int) code);
          } else {
            mix(Long.MIN_VALUE);
          }
        };
      }
      if (vector instanceof ListVector lists) {
        return list(lists.getDataVector(), lists::getElementStartIndex);
      }
      if (vector instanceof LargeListVector lists) {
        return list(
            lists.getDataVector(),
            index -> Math.toIntExact(lists.getOffsetBuffer().getLong((long) index * Long.BYTES)));
      }
      if (vector instanceof FixedSizeListVector lists) {
        return vector(lists);
      }
      if (vector instanceof StructVector) {
        List<IntConsumer> fields =
            vector.getChildrenFromFields().stream().filter(counts).map(this::nullable).toList();
        return index -> {
          mix(0);
          for (IntConsumer field : fields) {
            field.accept(index);
          }
        };
      }
      return scalar(vector);
    }

    private IntConsumer scalar(FieldVector vector) {
      if (vector instanceof BitVector bits) {
        return index -> mix(bits.get(index));
      }
      if (vector instanceof BaseFixedWidthVector fixed) {
        long width = fixed.getTypeWidth();
        if (width == Integer.BYTES) {
          return index -> mix(fixed.getDataBuffer().getInt(index * width));
        }
        return width == Long.BYTES
            ? index -> mix(fixed.getDataBuffer().getLong(index * width))
            : index -> mix(fixed.getDataBuffer(), index * width, width);
      }
      if (vector instanceof BaseVariableWidthVector values) {
        return index ->
            mix(values.getDataBuffer(), values.getStartOffset(index), values.getValueLength(index));
      }
      if (vector instanceof BaseLargeVariableWidthVector values) {
        return index ->
            mix(
                values.getDataBuffer(),
                values.getOffsetBuffer().getLong((long) index * Long.BYTES),
                values.getValueLength(index));
      }
      return index -> mix(vector.hashCode(index));
    }

    /** A row of numbers none of which is NULL is taken in one piece. */
    private IntConsumer vector(FixedSizeListVector lists) {
      int size = lists.getListSize();
      FieldVector items = lists.getDataVector();
      IntConsumer oneByOne = list(items, index -> index * size);
      if (!(items instanceof BaseFixedWidthVector numbers)
          || numbers.getTypeWidth() == 0
          || items.getField().getDictionary() != null) {
        return oneByOne;
      }
      long bytes = (long) size * numbers.getTypeWidth();
      boolean complete = items.getNullCount() == 0;
      return index -> {
        if (complete
            || IntStream.range(index * size, (index + 1) * size).noneMatch(items::isNull)) {
          mix(numbers.getDataBuffer(), index * bytes, bytes);
        } else {
          oneByOne.accept(index);
        }
      };
    }

    private IntConsumer list(FieldVector elements, IntUnaryOperator startOf) {
      IntConsumer element = nullable(elements);
      return index -> {
        int start = startOf.applyAsInt(index);
        int end = startOf.applyAsInt(index + 1);
        mix((long) end - start);
        for (int at = start; at < end; at++) {
          element.accept(at);
        }
      };
    }
  }
}
