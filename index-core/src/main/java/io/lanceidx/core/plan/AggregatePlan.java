package io.lanceidx.core.plan;

import java.util.Optional;

/**
 * The plan of an aggregate query.
 *
 * @param mostPartialRows a bound on the groups and distinct values of all tasks together
 * @param rows the table's live rows
 * @param whyRowsAreBetter present if Spark would aggregate the rows faster than the readers can
 * @param fitsDriver whether it is one task, and small enough for the driver to do without a job
 */
public record AggregatePlan(
    QueryPlan tasks,
    Shape shape,
    long mostPartialRows,
    long rows,
    Optional<String> whyRowsAreBetter,
    boolean fitsDriver) {
  /** How the readers' rows are best merged. */
  public enum Shape {
    /** One task can give the final answer. */
    ONE_TASK,
    /** The partial rows are few, so one task merges them all. */
    GATHERED,
    /** Spark spreads the partial rows over its usual shuffle. */
    SHUFFLED
  }
}
