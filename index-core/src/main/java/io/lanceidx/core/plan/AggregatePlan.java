package io.lanceidx.core.plan;

/**
 * The plan of an aggregate query, with the estimates that decide what shape Spark's plan takes.
 *
 * @param groups at most how many groups and distinct values one partition finds
 * @param storedRows how many rows have a key or an aggregate's input read from storage
 */
public record AggregatePlan(QueryPlan plan, long groups, long rows, long storedRows) {
  /** One task merges this many groups in about the time that another stage would take. */
  private static final long FEW_GROUPS = 250_000;

  private static final long FEW_STORED_ROWS = 1 << 20;
  private static final long FEW_ROWS = 8 << 20;

  /** Whether one task can merge the partial rows of all partitions. */
  public boolean hasFewGroups() {
    return groups <= FEW_GROUPS && groups * plan.partitions().size() <= 4 * FEW_GROUPS;
  }

  /** Whether one task can do it all, from indexes and metadata alone. */
  public boolean isSmall() {
    return plan.partitions().size() == 1 && hasFewGroups() && plan.fragmentsOn(Route.SCAN) == 0;
  }

  /**
   * Whether aggregating in the reader beats handing rows to Spark. Stored values are aggregated
   * faster by Spark's generated code, and a row read takes its filter from the indexes too.
   */
  public boolean paysOff() {
    return storedRows == 0
        || (plan.usesIndexes() && (storedRows <= FEW_STORED_ROWS || 4 * storedRows <= rows));
  }

  /** Whether a large table may give nearly as many groups as it has rows. */
  public boolean barelyReduces() {
    return rows > FEW_ROWS && 4 * groups > rows;
  }
}
