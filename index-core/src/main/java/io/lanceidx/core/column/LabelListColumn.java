package io.lanceidx.core.column;

import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.query.Literals;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.rows.IndexedFragments;
import io.lanceidx.core.rows.Selection;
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
  private final IndexedFragments on;

  public LabelListColumn(IndexedFragments on) {
    this.index = (BitmapIndex) on.index();
    this.on = on;
  }

  /** The labels that a probe asks for, if a label list can answer it. */
  public static Optional<Literals> labelsOf(Probe probe) {
    return probe.wanted() == Truth.TRUE && probe.filter() instanceof ValueTest.HasLabel test
        ? Optional.of(test.labels())
        : Optional.empty();
  }

  @Override
  public Selection rowsWhere(Probe probe) {
    Literals labels = labelsOf(probe).orElseThrow();
    List<Value> keys = index.keys();
    return Selection.inside(
        on.union(
            index,
            IntStream.range(0, keys.size())
                .filter(key -> !keys.get(key).isNull() && labels.contains(keys.get(key)))
                .toArray()));
  }

  @Override
  public Encoded encode(int slot, ImmutableRoaringBitmap rows) {
    throw new IllegalStateException(
        "A label list is never bound to a column whose values are used.");
  }
}
