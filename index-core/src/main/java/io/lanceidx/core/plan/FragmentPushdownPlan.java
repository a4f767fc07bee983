package io.lanceidx.core.plan;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * One fragment, with its deletion vector's handle, and the indexes that serve it.
 *
 * @param bindings at most one a column; a column with none is read from storage
 */
public record FragmentPushdownPlan(Fragment fragment, List<IndexBinding> bindings)
    implements Serializable {
  public FragmentPushdownPlan {
    bindings = List.copyOf(bindings);
  }

  /** The route for a query that is decided by these columns. */
  public Route route(Set<Column> columns) {
    if (columns.isEmpty()) {
      return Route.METADATA;
    }
    long served = bindings.stream().map(IndexBinding::column).filter(columns::contains).count();
    return served == columns.size() ? Route.INDEX : Route.SCAN;
  }
}
