package io.lanceidx.spark.read;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.exec.IndexedAggregateExec;
import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.spark.convert.Aggregations;
import io.lanceidx.spark.options.PushdownMode;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.jspecify.annotations.Nullable;

/**
 * How the scan itself answers an aggregation that Spark offers. The scan builder acts on it, and
 * the rule asks it first and steps aside if it is accepted.
 */
public record AggregatePushdown(
    AggregateQuery query, AggregatePlan plan, IndexedAggregateExec.Merge merge) {
  /** A sum of ints over fewer rows than this fits a long. */
  private static final long MOST_COMPLETE_ROWS = 1L << 32;

  public static Outcome<AggregatePushdown> of(
      TableRead read, @Nullable Filter filter, Aggregation aggregation) {
    PushdownMode mode = read.options().pushdown();
    if (mode == PushdownMode.OFF) {
      return Outcome.declined("aggregate_pushdown is off");
    }
    Optional<String> unsafe = QueryScope.current().plan().groupingRefusal();
    if (unsafe.isPresent()
        && aggregation.groupByExpressions().length > 0
        && aggregation.aggregateExpressions().length > 0) {
      return Outcome.declined(unsafe.get());
    }
    return new Aggregations(read.columns())
        .translate(aggregation)
        .map(grouping -> new AggregateQuery(filter, List.of(grouping)))
        .flatMap(
            query ->
                (mode == PushdownMode.AUTO
                        ? read.planIfItPays(query)
                        : Outcome.accepted(read.planner().plan(query)))
                    .flatMap(plan -> choose(mode, query, plan)));
  }

  private static Outcome<AggregatePushdown> choose(
      PushdownMode mode, AggregateQuery query, AggregatePlan plan) {
    Grouping grouping = query.groupings().get(0);
    // The engine groups by stored value; it takes Spark's aggregate to merge -0.0 into 0.0.
    boolean canComplete =
        plan.rows() < MOST_COMPLETE_ROWS
            && grouping.keys().stream()
                .flatMap(key -> key.columns().stream())
                .noneMatch(column -> column.type().isFloating());
    if (canComplete
        && (mode == PushdownMode.COMPLETE || (mode == PushdownMode.AUTO && plan.isSmall()))) {
      return Outcome.accepted(
          new AggregatePushdown(query, plan, IndexedAggregateExec.Merge.COMPLETE));
    }
    if (grouping.aggregates().stream().anyMatch(Aggregate.CountDistinct.class::isInstance)) {
      return Outcome.declined(
          "a partial COUNT(DISTINCT) needs the session extension; set spark.sql.extensions");
    }
    return Outcome.accepted(new AggregatePushdown(query, plan, IndexedAggregateExec.Merge.PARTIAL));
  }

  public boolean isComplete() {
    return merge == IndexedAggregateExec.Merge.COMPLETE;
  }
}
