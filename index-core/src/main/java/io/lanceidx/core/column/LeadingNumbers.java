package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberBatches;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Finds the {@code n}th number of some rows in an order, in one pass and with no object a row. */
final class LeadingNumbers {
  private LeadingNumbers() {}

  static Value nth(
      NumberSource column,
      ColumnType type,
      FragmentMasks rows,
      SortKey.Direction direction,
      int n) {
    // Ranks are flipped for a descending order, so that the least always leads.
    long flip = direction == SortKey.Direction.ASC ? 0 : -1;
    long[] leaders = new long[2 * n + 2 * OrdinalSource.BATCH_ROWS];
    boolean floating = type.isFloating();
    long cut = Long.MAX_VALUE;
    int held = 0;
    for (int slot = 0; slot < rows.size(); slot++) {
      for (ImmutableRoaringBitmap left = rows.get(slot); !left.isEmpty(); ) {
        NumberReader numbers = column.numbersOf(slot, left);
        for (NumberBatches batch = new NumberBatches(numbers, left); batch.next(); ) {
          for (int i = 0; i < batch.count; i++) {
            long rank = (floating ? Numbers.sortable(batch.bits[i]) : batch.bits[i]) ^ flip;
            if (rank <= cut && !batch.nulls[i]) {
              leaders[held++] = rank;
            }
          }
          if (held > leaders.length - OrdinalSource.BATCH_ROWS) {
            Arrays.sort(leaders, 0, held);
            held = n;
            cut = leaders[n - 1];
          }
        }
        left = FragmentMasks.from(numbers.end(), left);
      }
    }
    Arrays.sort(leaders, 0, held);
    long rank = leaders[n - 1] ^ flip;
    return held < n
        ? Value.ofNull()
        : Numbers.fromBits(floating ? Numbers.sortable(rank) : rank, type);
  }
}
