package io.lanceidx.spark.read;

import io.lanceidx.core.lance.manifest.Snapshots;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.QueryPlanningTracker.PhaseSummary;
import org.jspecify.annotations.Nullable;

/**
 * What the rule and the scans of one query share while it is optimized. Above all, they agree on a
 * table's latest version: the two sides of a self-join must not straddle a commit.
 */
public final class QueryScope {
  private static final Map<QueryPlanningTracker, QueryScope> OPEN =
      Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * Each write of a DataFrame is optimized anew under that DataFrame's tracker. The tracker
   * replaces this summary when an optimization ends, which tells one from the next.
   */
  private final @Nullable PhaseSummary previousOptimization;

  private final Map<Map.Entry<TableLocation, VersionSelector>, Snapshot> latest =
      new ConcurrentHashMap<>();
  private final Map<LanceTable, String> refusals = new ConcurrentHashMap<>();

  private volatile PlanKind plan = PlanKind.UNKNOWN;

  private QueryScope(@Nullable PhaseSummary previousOptimization) {
    this.previousOptimization = previousOptimization;
  }

  /** Outside an optimizer run, a scope that shares nothing. */
  @SuppressWarnings("ReferenceEquality")
  public static QueryScope current() {
    if (QueryPlanningTracker.get().isEmpty()) {
      return new QueryScope(null);
    }
    QueryPlanningTracker tracker = QueryPlanningTracker.get().get();
    var ended = tracker.phases().get(QueryPlanningTracker.OPTIMIZATION());
    PhaseSummary previous = ended.isEmpty() ? null : ended.get();
    return OPEN.compute(
        tracker,
        (same, scope) ->
            scope != null && scope.previousOptimization == previous
                ? scope
                : new QueryScope(previous));
  }

  /** The latest version of a table, or of one of its branches. */
  Snapshot latest(TableLocation location, VersionSelector branch) {
    return latest.computeIfAbsent(
        Map.entry(location, branch), any -> Snapshots.load(location, branch));
  }

  /** Says which plan is optimized from here on. Each subquery is optimized on its own, first. */
  public void enter(PlanKind kind) {
    plan = kind;
  }

  PlanKind plan() {
    return plan;
  }

  /** Records why the rule left an aggregate on the table to Spark, for its scan to explain. */
  public void refuse(LanceTable table, String reason) {
    refusals.put(table, reason);
  }

  Optional<String> notesOn(LanceTable table) {
    return Optional.ofNullable(refusals.get(table));
  }
}
