package io.lanceidx.core.plan;

import io.lanceidx.core.mask.OffsetRanges;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One fragment, with its deletion vector's handle, and the indexes that serve it.
 *
 * @param indexes at most one a column; a column with none is read from storage
 * @param zones present if zone maps show that the filter is true at no other offsets
 */
public record FragmentPushdownPlan(
    Fragment fragment, List<IndexAccess> indexes, @Nullable OffsetRanges zones)
    implements Serializable {
  public FragmentPushdownPlan(Fragment fragment, List<IndexAccess> indexes) {
    this(fragment, indexes, null);
  }

  public FragmentPushdownPlan {
    indexes = List.copyOf(indexes);
  }

  /** The route for a query that is decided by these columns. */
  public Route route(Set<Column> columns) {
    if (columns.isEmpty()) {
      return Route.METADATA;
    }
    long served = indexes.stream().map(IndexAccess::column).filter(columns::contains).count();
    return served == columns.size() ? Route.INDEX : Route.SCAN;
  }
}
