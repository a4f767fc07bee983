package io.lanceidx.core.plan;

import io.lanceidx.core.table.Fragment;
import java.util.List;

/**
 * The plan of an aggregate query, with the estimates that decide what shape Spark's plan takes.
 *
 * @param groups at most how many groups and distinct values one partition finds
 * @param stored the fragments in which a key or an aggregate's input is read from storage
 */
public record AggregatePlan(
    QueryPlan plan, long groups, long keyBytes, long rows, List<Fragment> stored) {
  /** One task merges this many groups in about the time that another stage would take. */
  private static final long FEW_GROUPS = 250_000;

  private static final long FEW_STORED_ROWS = 1 << 20;

  /** An aggregate starts a Lance scan for each fragment, where a row read shares one. */
  private static final int FEW_STORED_FRAGMENTS = 256;

  private static final long FEW_ROWS = 8 << 20;

  /** Whether one task can merge the partial rows of all partitions. */
  public boolean hasFewGroups() {
    return groups <= FEW_GROUPS
        && groups * keyBytes <= 32 << 20
        && groups * plan.partitions().size() <= 4 * FEW_GROUPS;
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
    long storedRows = stored.stream().mapToLong(Fragment::liveRows).sum();
    boolean few = storedRows <= FEW_STORED_ROWS && stored.size() <= FEW_STORED_FRAGMENTS;
    return stored.isEmpty() || (plan.usesIndexes() && (few || 4 * storedRows <= rows));
  }

  /** Whether a large table may give nearly as many groups as it has rows. */
  public boolean barelyReduces() {
    return rows > FEW_ROWS && 4 * groups > rows;
  }
}
