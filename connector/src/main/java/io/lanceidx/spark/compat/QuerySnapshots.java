package io.lanceidx.spark.compat;

import io.lanceidx.core.engine.Snapshots;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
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

  /**
   * The latest version as the query that is being optimized has read it, if it has, in a session
   * without our optimizer rules.
   */
  public static Optional<Snapshot> readWithoutRules(TableLocation table) {
    boolean hasRules =
        SparkSession.active()
            .sessionState()
            .optimizer()
            .preCBORules()
            .exists(rule -> rule.ruleName().startsWith("io.lanceidx."));
    return hasRules
        ? Optional.empty()
        : current().map(query -> query.loaded.get(Map.entry(table, VersionSelector.LATEST)));
  }

  /** The version that the selector meant when the query that is being optimized first asked. */
  public static Snapshot of(Snapshots snapshots, TableLocation table, VersionSelector selector) {
    return current()
        .map(query -> query.loaded)
        .orElseGet(HashMap::new)
        .computeIfAbsent(Map.entry(table, selector), any -> snapshots.load(table, selector));
  }

  @SuppressWarnings("ReferenceEquality")
  private static Optional<QuerySnapshots> current() {
    if (QueryPlanningTracker.get().isEmpty()) {
      return Optional.empty();
    }
    QueryPlanningTracker tracker = QueryPlanningTracker.get().get();
    var ended = tracker.phases().get(QueryPlanningTracker.OPTIMIZATION());
    PhaseSummary previous = ended.isEmpty() ? null : ended.get();
    return Optional.of(
        OPEN.compute(
            tracker,
            (same, open) ->
                open != null && open.previousOptimization == previous
                    ? open
                    : new QuerySnapshots(previous)));
  }
}
