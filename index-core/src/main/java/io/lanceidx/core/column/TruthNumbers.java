package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.table.Fragment;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A condition's results as 1, 0 and NULL.
 *
 * @param isFalse null where every row that is not true counts as false
 */
public record TruthNumbers(
    List<Fragment> fragments, RowSelection isTrue, @Nullable RowSelection isFalse)
    implements NumberSource {
  @Override
  public NumberReader numbersOf(int slot, ImmutableRoaringBitmap rows) {
    long[] trueRows = BitWords.of(fragments.get(slot), isTrue.among(slot, rows));
    long[] falseRows =
        isFalse == null ? null : BitWords.of(fragments.get(slot), isFalse.among(slot, rows));
    return new NumberReader() {
      @Override
      public boolean gather(int[] offsets, int count, long[] bits, boolean[] nulls) {
        for (int i = 0; i < count; i++) {
          bits[i] = trueRows[offsets[i] >>> 6] >>> offsets[i] & 1;
        }
        for (int i = 0; falseRows != null && i < count; i++) {
          nulls[i] |= bits[i] == 0 && !BitWords.get(falseRows, offsets[i]);
        }
        return falseRows != null;
      }

      @Override
      public int end() {
        return Integer.MAX_VALUE;
      }
    };
  }
}
