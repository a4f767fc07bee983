package io.lanceidx.spark.read;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.spark.convert.SparkAggregates;
import io.lanceidx.spark.options.PushdownMode;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The decision that a scan answers an aggregate query, with its plan. The optimizer rule makes it
 * and hands it to the scan builder inside the table. Without the rule, the builder makes it {@link
 * #unaided}.
 */
public record AggregatePushdown(
    TableRead read, AggregateQuery query, AggregatePlan plan, Output output) {
  /** A sum of ints over fewer rows than this fits a long. */
  private static final long MOST_COMPLETE_ROWS = 1L << 32;

  /** What the readers emit. */
  public enum Output {
    /** The final answer, from one task. */
    COMPLETE,
    /** Partial rows, which Spark's aggregate merges. */
    PARTIAL,
    /** The same, with each row count spread as {@link SpreadCounts} describes. */
    PARTIAL_SPREAD
  }

  /**
   * For a query of one grouping, which Spark is going to offer. Declines if Spark can't merge its
   * rows.
   */
  public static Outcome<AggregatePushdown> of(
      TableRead read, AggregateQuery query, AggregatePlan plan) {
    PushdownMode mode = read.options().pushdown();
    Optional<String> rowsAreBetter =
        plan.whyRowsAreBetter().filter(why -> mode == PushdownMode.AUTO);
    if (rowsAreBetter.isPresent()) {
      return Outcome.declined(rowsAreBetter.get());
    }
    Grouping grouping = query.groupings().get(0);
    // The engine groups by stored value; it takes Spark's aggregate to merge -0.0 into 0.0.
    boolean canComplete = grouping.keys().stream().noneMatch(key -> key.type().isFloating());
    boolean wanted =
        (mode == PushdownMode.COMPLETE && plan.rows() < MOST_COMPLETE_ROWS)
            || completesSmallWork(read, plan);
    return new AggregatePushdown(
            read, query, plan, canComplete && wanted ? Output.COMPLETE : Output.PARTIAL)
        .ifSparkMerges();
  }

  /** Whether one task is to give the final answer because the work is small. */
  public static boolean completesSmallWork(TableRead read, AggregatePlan plan) {
    return mayComplete(read, plan) && plan.shape() == AggregatePlan.Shape.ONE_TASK;
  }

  /**
   * The same, for aggregates whose states don't grow, so that their groups can be taken a share at
   * a time.
   */
  public static boolean completesInPasses(TableRead read, AggregatePlan plan) {
    return mayComplete(read, plan) && plan.shape() == AggregatePlan.Shape.LIKELY_ONE_TASK;
  }

  /** The same, where nearly all rows are groups of their own, which are not wanted. */
  public static boolean completesRepeats(TableRead read, AggregatePlan plan) {
    return mayComplete(read, plan) && plan.findsRepeats();
  }

  private static boolean mayComplete(TableRead read, AggregatePlan plan) {
    return read.options().pushdown() == PushdownMode.AUTO && plan.rows() < MOST_COMPLETE_ROWS;
  }

  boolean fitsDriver() {
    return mayComplete(read, plan) && plan.fitsDriver() && read.allowsDriver(query.filter());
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
    AggregateQuery query = new AggregateQuery(filter, List.of(offered));
    return of(read, query, read.planner().plan(query))
        .flatMap(
            pushdown ->
                offered.aggregates().contains(Aggregate.COUNT_ROWS)
                    ? new AggregatePushdown(read, query, pushdown.plan(), Output.PARTIAL_SPREAD)
                        .ifSparkMerges()
                    : Outcome.accepted(pushdown));
  }

  private Outcome<AggregatePushdown> ifSparkMerges() {
    return Outcome.accepted(this)
        .require(
            any ->
                output == Output.COMPLETE
                    || query.groupings().get(0).aggregates().stream()
                        .allMatch(SparkAggregates::sparkMerges),
            "a partial COUNT(DISTINCT) needs the session extension; set spark.sql.extensions");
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
    return same
        ? Optional.of(
            new AggregatePushdown(read, new AggregateQuery(filter, List.of(offered)), plan, output))
        : Optional.empty();
  }
}
