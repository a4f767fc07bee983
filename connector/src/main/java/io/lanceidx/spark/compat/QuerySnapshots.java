package io.lanceidx.spark.compat;

import io.lanceidx.core.engine.Snapshots;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.QueryPlanningTracker.PhaseSummary;
import org.jspecify.annotations.Nullable;

/**
 * Makes all scans of a table in one query agree on its latest version: the two sides of a self-join
 * must not straddle a commit. Spark gives a source no handle on the query but its planning tracker.
 */
public final class QuerySnapshots {
  private static final Map<QueryPlanningTracker, QuerySnapshots> OPEN =
      Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * Each write of a DataFrame is optimized anew under that DataFrame's tracker. The tracker
   * replaces this summary when an optimization ends, which tells one from the next.
   */
  private final @Nullable PhaseSummary previousOptimization;

  private final Map<Map.Entry<TableLocation, VersionSelector>, Snapshot> loaded =
      new ConcurrentHashMap<>();

  private QuerySnapshots(@Nullable PhaseSummary previousOptimization) {
    this.previousOptimization = previousOptimization;
  }

  /** The version that the selector meant when the query that is being optimized first asked. */
  @SuppressWarnings("ReferenceEquality")
  public static Snapshot of(Snapshots snapshots, TableLocation table, VersionSelector selector) {
    if (QueryPlanningTracker.get().isEmpty()) {
      return snapshots.load(table, selector);
    }
    QueryPlanningTracker tracker = QueryPlanningTracker.get().get();
    var ended = tracker.phases().get(QueryPlanningTracker.OPTIMIZATION());
    PhaseSummary previous = ended.isEmpty() ? null : ended.get();
    return OPEN.compute(
            tracker,
            (same, open) ->
                open != null && open.previousOptimization == previous
                    ? open
                    : new QuerySnapshots(previous))
        .loaded
        .computeIfAbsent(Map.entry(table, selector), any -> snapshots.load(table, selector));
  }
}
