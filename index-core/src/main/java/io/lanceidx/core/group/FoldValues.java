package io.lanceidx.core.group;

import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.value.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Each group's values. They are noted in the order of the rows, and put in the order of the groups
 * at the end.
 */
final class FoldValues implements FoldState {
  /** A table with such a fold is emptied after about this many rows. */
  static final int MOST_ROWS = 1 << 19;

  private final int width;
  private int[] groupOfRow = new int[OrdinalSource.BATCH_ROWS];
  private long[] bits;
  private int rows;
  private int groups;

  /** Where each group's rows end, once they are in order. */
  private int @Nullable [] ends;

  /** {@code width} is the number of values a row. */
  FoldValues(int width) {
    this.width = width;
    this.bits = new long[width * groupOfRow.length];
  }

  @Override
  public void add(OperandBatch values, int[] groupOf, int count, int capacity) {
    groups = capacity;
    if (rows + count > groupOfRow.length) {
      groupOfRow = Arrays.copyOf(groupOfRow, 2 * groupOfRow.length);
      bits = Arrays.copyOf(bits, 2 * bits.length);
    }
    long[] last = values.second().bits;
    for (int i = 0; i < count; i++) {
      groupOfRow[rows] = groupOf[i];
      bits[width * rows] = values.bits[i];
      bits[width * rows + width - 1] = last[i];
      rows += values.nulls[i] ? 0 : 1;
    }
  }

  /** Their bits, in the processor's byte order. */
  @Override
  public Value of(int group, long ignored) {
    int[] bounds = ends == null ? sortByGroup() : ends;
    int start = group == 0 ? 0 : bounds[group - 1];
    ByteBuffer values =
        ByteBuffer.allocate((bounds[group] - start) * width * Long.BYTES)
            .order(ByteOrder.nativeOrder());
    values.asLongBuffer().put(bits, width * start, width * (bounds[group] - start));
    return new Value.Bytes(values.array());
  }

  private int[] sortByGroup() {
    int[] next = new int[groups + 1];
    for (int row = 0; row < rows; row++) {
      next[groupOfRow[row] + 1]++;
    }
    for (int group = 0; group < groups; group++) {
      next[group + 1] += next[group];
    }
    long[] sorted = new long[width * rows];
    for (int row = 0; row < rows; row++) {
      int place = next[groupOfRow[row]]++;
      sorted[width * place] = bits[width * row];
      sorted[width * place + width - 1] = bits[width * row + width - 1];
    }
    bits = sorted;
    ends = next;
    return next;
  }
}
