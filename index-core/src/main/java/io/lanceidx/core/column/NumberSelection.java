package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberBatches;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.MaskBuilder;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import java.util.Optional;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Answers a probe on a column of numbers, dates or times from their bits, with no object a row. */
abstract class NumberSelection implements RowSelection {
  private final NumberSource column;

  NumberSelection(NumberSource column) {
    this.column = column;
  }

  static Optional<RowSelection> of(Probe probe, NumberSource column) {
    ColumnType type = probe.column().type();
    if (!Numbers.fitBits(type) || probe.filter().mayThrow()) {
      return Optional.empty();
    }
    if (probe.filter() instanceof ValueTest.AmongKeys test) {
      return Numbers.areWhole(type)
          ? Optional.of(new KeyBitsSelection(test.keys(), probe.wanted(), column))
          : Optional.empty();
    }
    return Optional.of(
        probe.filter() instanceof ValueTest.In in
                && in.literals().present().size() > 1
                && !in.literals().hasNull()
                && Numbers.areWhole(type)
            ? new KeySelection(in.literals().present(), probe.wanted(), column)
            : new RangeSelection(probe, column));
  }

  /** Moves the offsets of the batch's accepted rows to the front, and returns how many they are. */
  abstract int keep(NumberBatches batch);

  boolean keepsAllNumbers() {
    return false;
  }

  @Override
  public final ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
    if (keepsAllNumbers() && column.numbersOf(slot, candidates).isNeverNull()) {
      return candidates;
    }
    MaskBuilder mask = new MaskBuilder();
    for (ImmutableRoaringBitmap left = candidates; !left.isEmpty(); ) {
      NumberReader numbers = column.numbersOf(slot, left);
      for (NumberBatches batch = new NumberBatches(numbers, left); batch.next(); ) {
        mask.add(batch.offsets, keep(batch));
      }
      left = FragmentMasks.from(numbers.end(), left);
    }
    return mask.build();
  }
}
