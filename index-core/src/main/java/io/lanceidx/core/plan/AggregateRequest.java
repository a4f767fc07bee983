package io.lanceidx.core.plan;

import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Grouping;
import java.util.List;
import java.util.Optional;

/**
 * An aggregate that is to be planned.
 *
 * @param whole the groupings with which one reader would give the final answer; empty if there are
 *     none. They use the query's columns in the same detail, so one plan serves both.
 */
public record AggregateRequest(AggregateQuery query, Optional<List<Grouping>> whole, Use use) {
  /** What becomes of the readers' rows. */
  public enum Use {
    /** They go straight to an aggregate that groups by just their keys, and sees each row once. */
    ANSWER,
    /** They go to an aggregate that does more, or are collected as a dimension. */
    MERGE,
    /**
     * They go to a join, a union or the like, where they are of use only if they are fewer than the
     * table's.
     */
    INPUT
  }

  /** For a query whose own groupings give the final answer. */
  public static AggregateRequest of(AggregateQuery query) {
    return new AggregateRequest(query, Optional.of(query.groupings()), Use.ANSWER);
  }
}
