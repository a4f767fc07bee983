package io.lanceidx.core.group;

import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.OrdinalSource;
import java.util.Arrays;

/** A number or NULL for each row of a batch, as the bits that {@link Numbers} describes. */
public class NumberBatch {
  public final long[] bits = new long[OrdinalSource.BATCH_ROWS];
  public final boolean[] nulls = new boolean[OrdinalSource.BATCH_ROWS];

  /** False if no row is flagged as NULL. */
  boolean anyNull;

  final void clearNulls() {
    if (anyNull) {
      Arrays.fill(nulls, false);
      anyNull = false;
    }
  }

  final void gather(NumberReader column, int[] offsets, int count) {
    clearNulls();
    anyNull = column.gather(offsets, count, bits, nulls);
  }

  /** Makes those rows NULL that are so in either, and no others. */
  final void takeNulls(NumberBatch left, NumberBatch right, int count) {
    clearNulls();
    anyNull = left.anyNull || right.anyNull;
    for (int i = 0; anyNull && i < count; i++) {
      nulls[i] = left.nulls[i] || right.nulls[i];
    }
  }
}
