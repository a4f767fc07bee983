package io.lanceidx.core.plan;

/** The values of {@code aggregate_pushdown}. */
public enum PushdownMode {
  /** Complete for small work on indexes, partial for the rest, none where Spark is faster. */
  AUTO,
  /** Readers emit partial rows, and Spark's own final aggregate merges them. */
  PARTIAL,
  /** One reader gives the final answer, wherever it can work out all of the aggregate. */
  COMPLETE,
  /** Spark aggregates rows. Filters are still pushed. */
  OFF;

  public static final String OFF_NOTE = "aggregate_pushdown is off";
}
