package io.lanceidx.core.column;

import io.lanceidx.core.decoded.FragmentOrdinals;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.value.Value;
import java.util.function.Function;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Answers from an index until it turns out to be unusable, and then from the stored column. */
public final class FallbackColumn implements ColumnSource {
  private final Function<UnusableFileException, ColumnSource> fallback;
  private ColumnSource source;

  /** {@code fallback} is told of the damage, once, and gives the column to go on with. */
  public FallbackColumn(
      ColumnSource index, Function<UnusableFileException, ColumnSource> fallback) {
    this.source = index;
    this.fallback = fallback;
  }

  @Override
  public RowSelection rowsWhere(Probe probe) {
    return ask(column -> column.rowsWhere(probe));
  }

  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    return ask(column -> column.ordinalsOf(slot, rows));
  }

  @Override
  public NumberReader numbersOf(int slot, ImmutableRoaringBitmap rows) {
    return ask(column -> column.numbersOf(slot, rows));
  }

  @Override
  public ValueCountCursor values(FragmentMasks rows, NeededDetail detail) {
    return ask(column -> column.values(rows, detail));
  }

  @Override
  public Value nth(FragmentMasks rows, SortKey.Direction direction, int n) {
    return ask(column -> column.nth(rows, direction, n));
  }

  /** An index does all its reading before it answers, so nothing of a failed answer gets out. */
  private <T> T ask(Function<ColumnSource, T> question) {
    try {
      return question.apply(source);
    } catch (UnusableFileException damage) {
      source = fallback.apply(damage);
      return question.apply(source);
    }
  }
}
