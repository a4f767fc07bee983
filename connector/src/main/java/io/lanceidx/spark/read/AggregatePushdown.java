package io.lanceidx.spark.read;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.core.plan.AggregateRequest;
import io.lanceidx.core.plan.PushdownMode;
import io.lanceidx.core.plan.Strategy;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.spark.convert.SparkAggregates;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The decision that a scan answers an aggregate query. The optimizer rule makes it, and hands it to
 * the scan builder inside the table. Without the rule, the builder makes it {@link #unaided}.
 */
public record AggregatePushdown(
    TableRead read, AggregateQuery query, Strategy.Pushed strategy, PartialLayout layout) {
  /** For a grouping that Spark is going to offer. Declines if Spark can't merge its rows. */
  public static Outcome<AggregatePushdown> offered(
      TableRead read, @Nullable Filter filter, Grouping grouping, Strategy.Pushed strategy) {
    boolean isFinal = strategy instanceof Strategy.Final;
    return Outcome.accepted(
            new AggregatePushdown(
                read,
                new AggregateQuery(
                    filter,
                    List.of(grouping),
                    isFinal ? AggregateQuery.Answer.FINAL : AggregateQuery.Answer.PARTIAL),
                strategy,
                PartialLayout.of(grouping)))
        .require(
            any -> isFinal || grouping.aggregates().stream().allMatch(SparkAggregates::sparkMerges),
            "a partial COUNT(DISTINCT) needs the session extension; set spark.sql.extensions");
  }

  /**
   * Decides on an aggregate that Spark offers and that the optimizer rule has not seen. The V2 API
   * hides two things that the rule would know: whether a GROUP BY belongs to a correlated subquery,
   * whose count of 0 the pushdown turns into NULL; and whether a {@code COUNT(*)} is really {@code
   * COUNT(DISTINCT 1)}.
   */
  static Outcome<AggregatePushdown> unaided(
      TableRead read, @Nullable Filter filter, Grouping offered) {
    if (read.options().pushdown() == PushdownMode.OFF) {
      return Outcome.declined(PushdownMode.OFF_NOTE);
    }
    if (!offered.keys().isEmpty() && !offered.aggregates().isEmpty()) {
      return Outcome.declined("a GROUP BY needs the session extension; set spark.sql.extensions");
    }
    // The engine groups by stored value, so it takes Spark's aggregate to merge -0.0 into 0.0.
    boolean mayFinish =
        !offered.aggregates().contains(Aggregate.COUNT_ROWS)
            && offered.keys().stream().noneMatch(key -> key.type().isFloating());
    AggregateQuery query =
        new AggregateQuery(filter, List.of(offered), AggregateQuery.Answer.PARTIAL);
    return read.planner()
        .plan(
            new AggregateRequest(
                query,
                Optional.of(query.groupings()).filter(any -> mayFinish),
                AggregateRequest.Use.ANSWER))
        .pushed()
        .flatMap(strategy -> offered(read, filter, offered, strategy))
        .map(
            pushdown ->
                new AggregatePushdown(
                    read,
                    pushdown.query,
                    pushdown.strategy,
                    pushdown.layout.spreadingCountsOf(offered)));
  }

  /**
   * This decision, with its keys and aggregates in the order in which Spark offers them. It applies
   * only if Spark offers the same ones.
   */
  Optional<AggregatePushdown> asOffered(@Nullable Filter filter, Grouping offered) {
    Grouping decided = query.groupings().get(0);
    boolean same =
        Objects.equals(filter, query.filter())
            && Set.copyOf(offered.keys()).equals(Set.copyOf(decided.keys()))
            && Set.copyOf(offered.aggregates()).equals(Set.copyOf(decided.aggregates()));
    return offered(read, filter, offered, strategy).toOptional().filter(any -> same);
  }

  /** For the same query, once its late constants have come. */
  public AggregatePushdown replanned(AggregateQuery bound) {
    return new AggregatePushdown(read, bound, read.planner().replan(strategy, bound), layout);
  }

  public AggregatePlan plan() {
    return strategy.plan();
  }

  public boolean isFinal() {
    return strategy instanceof Strategy.Final;
  }

  /** Empty if it is too large for the driver, or its options forbid that. */
  public Optional<SmallWork> smallWork() {
    return plan().fitsDriver() && read.allowsDriver(query.filter())
        ? Optional.of(new SmallWork(plan().tasks().work(), (double) plan().likelyRows()))
        : Optional.empty();
  }

  /** A bound on the rows of all tasks. */
  public long mostRows() {
    return Math.max(plan().tasks().partitions().size(), plan().mostRows());
  }
}
