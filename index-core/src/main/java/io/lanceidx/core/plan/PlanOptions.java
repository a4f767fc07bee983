package io.lanceidx.core.plan;

/**
 * What planning depends on besides the table and the query.
 *
 * @param cacheBytes the size of an executor's index cache
 * @param parallelism how many tasks can run at once
 */
public record PlanOptions(IndexUse indexUse, long cacheBytes, int parallelism) {
  public enum IndexUse {
    NEVER,
    /** Unless a large index costs more than its column. */
    BY_COST,
    ALWAYS
  }
}
