package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberBatches;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.value.ValueIndex;
import java.util.Arrays;
import java.util.LongSummaryStatistics;

/**
 * Answers an IN with many whole numbers, such as the keys of a join. A table has a bit for each
 * number from the least key on. If the keys lie too far apart it wraps around, and a set bit is
 * then confirmed by a look-up.
 */
final class KeySelection extends NumberSelection {
  private static final long MOST_DENSE_BITS = 1 << 24;
  private static final int BITS_PER_SPARSE_KEY = 16;

  private final ValueIndex keys;
  private final int flip;
  private final long least;
  private final long span;
  private final long mask;
  private final long[] table;

  KeySelection(ValueIndex keys, Truth wanted, NumberSource column) {
    super(column);
    long[] numbers = keys.integers();
    LongSummaryStatistics range = Arrays.stream(numbers).summaryStatistics();
    this.keys = keys;
    this.flip = wanted == Truth.TRUE ? 0 : 1;
    this.least = range.getMin();
    this.span = range.getMax() - least; // Unsigned.
    boolean dense = span >= 0 && span < MOST_DENSE_BITS;
    this.mask =
        2 * Long.highestOneBit(dense ? span : (long) BITS_PER_SPARSE_KEY * numbers.length) - 1;
    this.table = new long[(int) (mask >>> 6) + 1];
    for (long number : numbers) {
      BitWords.set(table, (int) ((number - least) & mask));
    }
  }

  /** As if the column held each number between the least key and the greatest equally often. */
  @Override
  public double likelyShare() {
    return flip == 1 || span < 0 ? 1 : keys.size() / ((double) span + 1);
  }

  @Override
  int keep(NumberBatches batch) {
    boolean wraps = Long.compareUnsigned(span, mask) > 0;
    int kept = 0;
    for (int i = 0; i < batch.count; i++) {
      long distance = batch.bits[i] - least;
      int bit = (int) (distance & mask);
      int found = (int) (table[bit >>> 6] >>> bit) & 1;
      if (wraps) {
        found = found == 1 && keys.numberOf(batch.bits[i]) != 0 ? 1 : 0;
      } else {
        found &=
            (int)
                (((distance & ~mask) - 1 & ~distance)
                    >>> 63); // 1 if the distance is within the mask.
      }
      batch.offsets[kept] = batch.offsets[i];
      kept += batch.nulls[i] ? 0 : found ^ flip;
    }
    return kept;
  }
}
