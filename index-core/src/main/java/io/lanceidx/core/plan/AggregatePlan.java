package io.lanceidx.core.plan;

import java.util.Optional;

/**
 * The plan of an aggregate query.
 *
 * @param mostPartialRows a bound on the groups and distinct values of all tasks together
 * @param likelyPartialRows a guess at them, as if there were one task
 * @param rows the table's live rows
 * @param saves whether the readers give far fewer rows than the filter selects, or read no column
 * @param whyRowsAreBetter present if Spark would aggregate the rows faster than the readers can
 * @param findsRepeats whether one task would then still be the fastest, were only the groups of
 *     several rows wanted
 */
public record AggregatePlan(
    QueryPlan tasks,
    Shape shape,
    long mostPartialRows,
    long likelyPartialRows,
    long rows,
    boolean saves,
    Optional<String> whyRowsAreBetter,
    boolean findsRepeats) {
  /** How the readers' rows are best merged. */
  public enum Shape {
    /** One task can give the final answer. */
    ONE_TASK,
    /**
     * The same, but its groups have no bound. It may need several passes, and so can't hold a
     * distinct count's values.
     */
    LIKELY_ONE_TASK,

    /** The partial rows are few, so one task merges them all. */
    GATHERED,
    /** Spark spreads the partial rows over its usual shuffle. */
    SHUFFLED
  }

  /**
   * Whether it is one task with few groups, and small enough for the driver to do without a job.
   */
  public boolean fitsDriver() {
    return (shape == Shape.ONE_TASK || shape == Shape.LIKELY_ONE_TASK) && tasks.fitsDriver();
  }
}
