package io.lanceidx.core.column;

import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.Selection;
import java.util.function.Function;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** An index until it turns out to be damaged, and the stored column from then on. */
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
  public Selection rowsWhere(Probe probe) {
    return ask(column -> column.rowsWhere(probe));
  }

  @Override
  public Encoded encode(int slot, ImmutableRoaringBitmap rows) {
    return ask(column -> column.encode(slot, rows));
  }

  @Override
  public Cells values(Masks rows, Detail detail) {
    return ask(column -> column.values(rows, detail));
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
