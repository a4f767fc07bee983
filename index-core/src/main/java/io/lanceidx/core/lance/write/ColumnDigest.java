package io.lanceidx.core.lance.write;

import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;

/** A hash of one column's values in order, however they are cut into batches. */
final class ColumnDigest {
  private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** Outside the range of the lengths and hashes that stand for other values. */
  private static final long NULL = Long.MAX_VALUE;

  private long hash;

  void add(FieldVector batch) {
    IntConsumer values = nullable(batch);
    for (int row = 0; row < batch.getValueCount(); row++) {
      values.accept(row);
    }
  }

  boolean matches(ColumnDigest other) {
    return hash == other.hash;
  }

  private void mix(long value) {
    hash = Long.rotateLeft((hash + value + 1) * ODD_MULTIPLIER, Integer.SIZE);
  }

  private IntConsumer nullable(FieldVector vector) {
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
    if (vector instanceof ListVector lists) {
      return list(lists.getDataVector(), lists::getElementStartIndex);
    }
    if (vector instanceof LargeListVector lists) {
      return list(
          lists.getDataVector(),
          index -> Math.toIntExact(lists.getOffsetBuffer().getLong((long) index * Long.BYTES)));
    }
    if (vector instanceof FixedSizeListVector lists) {
      return list(lists.getDataVector(), index -> index * lists.getListSize());
    }
    if (vector instanceof StructVector) {
      List<IntConsumer> fields =
          vector.getChildrenFromFields().stream().map(this::nullable).toList();
      return index -> {
        mix(0);
        for (IntConsumer field : fields) {
          field.accept(index);
        }
      };
    }
    if (vector instanceof BitVector bits) {
      return index -> mix(bits.get(index));
    }
    return index -> mix(vector.hashCode(index));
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
