package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Columns of the rows that a filter selects.
 *
 * @param limit a reader may stop after this many rows
 */
public record RowQuery(@Nullable Filter filter, List<Column> columns, long limit)
    implements Serializable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public RowQuery {
    columns = List.copyOf(columns);
  }

  /** The columns that decide a fragment's route: the filter's, or without one those read. */
  public Set<Column> decidingColumns() {
    return filter == null ? Set.copyOf(columns) : filter.columns();
  }
}
