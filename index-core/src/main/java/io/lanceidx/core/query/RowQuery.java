package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Columns of the rows that a filter selects.
 *
 * @param limit a reader may stop after this many rows
 * @param top present if only the first rows of an order are wanted; they come in any order
 */
public record RowQuery(
    @Nullable Filter filter, List<Column> columns, long limit, @Nullable TopRows top, Reuse reuse)
    implements Serializable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public RowQuery {
    columns = List.copyOf(columns);
  }

  public RowQuery(@Nullable Filter filter, List<Column> columns, long limit) {
    this(filter, columns, limit, null, Reuse.UNLIKELY);
  }

  /** This query with another filter. */
  public RowQuery where(Filter other) {
    return new RowQuery(other, columns, limit, top, reuse);
  }

  /** Whether it gives every row that its filter selects. */
  public boolean isUnlimited() {
    return limit == NO_LIMIT && top == null;
  }

  /**
   * The columns that decide a fragment's route: those that select the rows or, if none do, those
   * read.
   */
  public Set<Column> decidingColumns() {
    Set<Column> selecting = new HashSet<>(filter == null ? Set.of() : filter.columns());
    if (top != null) {
      selecting.add(top.keys().get(0).column());
    }
    return selecting.isEmpty() ? Set.copyOf(columns) : selecting;
  }
}
