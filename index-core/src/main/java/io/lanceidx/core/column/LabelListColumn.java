package io.lanceidx.core.column;

import io.lanceidx.core.decoded.FragmentOrdinals;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.Literals;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.segment.OpenSegment;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A list column served by a label list. It finds the rows that hold a label. It can't tell the
 * false rows from the unknown ones, those with a NULL list or a NULL element, and it holds no
 * values.
 */
public final class LabelListColumn implements ColumnSource {
  private final BitmapIndex index;
  private final OpenSegment segment;

  public LabelListColumn(OpenSegment segment) {
    this.index = (BitmapIndex) segment.index();
    this.segment = segment;
  }

  /** The labels that a probe asks for, if a label list can answer it. */
  public static Optional<Literals> labelsOf(Probe probe) {
    return probe.wanted() == Truth.TRUE && probe.filter() instanceof ValueTest.HasLabel test
        ? Optional.of(test.labels())
        : Optional.empty();
  }

  @Override
  public RowSelection rowsWhere(Probe probe) {
    Literals labels = labelsOf(probe).orElseThrow();
    List<Value> keys = index.keys();
    return RowSelection.inside(
        segment.union(
            index,
            IntStream.range(0, keys.size())
                .filter(key -> !keys.get(key).isNull() && labels.contains(keys.get(key)))
                .toArray()));
  }

  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    throw noValues();
  }

  @Override
  public NumberReader numbersOf(int slot, ImmutableRoaringBitmap rows) {
    throw noValues();
  }

  private static IllegalStateException noValues() {
    return new IllegalStateException(
        "A label list is never bound to a column whose values are used.");
  }
}
