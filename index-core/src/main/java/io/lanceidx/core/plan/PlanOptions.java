package io.lanceidx.core.plan;

import io.lanceidx.core.cost.CostModel;

/** What planning depends on besides the table and the query. */
public record PlanOptions(
    PushdownMode pushdown, IndexUse indexUse, Verification verification, CostModel costs) {
  public enum IndexUse {
    NEVER,
    /** Unless a large index costs more than its column. */
    BY_COST,
    ALWAYS
  }
}
