/**
 * Every choice that changes only a query's time or memory, and every number behind one. {@link
 * io.lanceidx.core.cost.Rates} holds the times, {@link io.lanceidx.core.cost.MemoryBudget} the
 * sizes, and {@link io.lanceidx.core.cost.CostModel} compares them.
 */
@NullMarked
package io.lanceidx.core.cost;

import org.jspecify.annotations.NullMarked;
