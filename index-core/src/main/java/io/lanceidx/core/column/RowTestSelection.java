package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.decoded.OffsetBatches;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.group.OperandBatch;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.MaskBuilder;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.query.RowTest;
import io.lanceidx.core.query.Truth;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Answers a condition on several columns, a batch of rows at a time. */
public final class RowTestSelection implements RowSelection {
  private final Map<Operand, NumberSource> inputs = new HashMap<>();
  private final OperandBatch results;
  private final long wanted;

  public RowTestSelection(RowTest test, Truth wanted, Function<Operand, NumberSource> sources) {
    test.condition().inputs().forEach(input -> inputs.put(input, sources.apply(input)));
    this.results = new OperandBatch(test.condition());
    this.wanted = wanted == Truth.TRUE ? 1 : 0;
  }

  @Override
  public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
    MaskBuilder mask = new MaskBuilder();
    for (ImmutableRoaringBitmap left = candidates; !left.isEmpty(); ) {
      left = FragmentMasks.from(mark(slot, left, mask), left);
    }
    return mask.build();
  }

  /** Returns the offset below which all columns had values. */
  private int mark(int slot, ImmutableRoaringBitmap rows, MaskBuilder mask) {
    Map<Operand, NumberReader> readers = new HashMap<>();
    inputs.forEach((input, source) -> readers.put(input, source.numbersOf(slot, rows)));
    int end = readers.values().stream().mapToInt(NumberReader::end).min().orElseThrow();
    int[] offsets = new int[OrdinalSource.BATCH_ROWS];
    OffsetBatches batches = new OffsetBatches(FragmentMasks.below(end, rows), offsets);
    for (int count = batches.next(); count > 0; count = batches.next()) {
      results.evaluate(readers, offsets, count);
      int kept = 0;
      for (int i = 0; i < count; i++) {
        offsets[kept] = offsets[i];
        kept += results.nulls[i] ? 0 : (int) (1 ^ results.bits[i] ^ wanted);
      }
      mask.add(offsets, kept);
    }
    return end;
  }
}
