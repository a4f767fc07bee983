package io.lanceidx.core.plan;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.cost.TaskCosts;
import io.lanceidx.core.table.Column;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A query's fragments, packed into partitions. There is always one, even for an empty table.
 *
 * @param routes how many fragments take each route, unless an index then fails verification
 * @param skippedRows how many rows zone maps rule out; a fragment with no other rows is in no
 *     partition
 * @param work what it takes all tasks together to get the columns that they test, group or sort by
 * @param notes why fragments are scanned, and what would help
 */
public record QueryPlan(
    List<List<FragmentPushdownPlan>> partitions,
    Map<Route, Integer> routes,
    long skippedRows,
    Estimate work,
    List<String> notes) {

  public Stream<FragmentPushdownPlan> fragments() {
    return partitions.stream().flatMap(List::stream);
  }

  /** Each way in which some fragment uses an index. */
  public List<IndexAccess> indexes() {
    return fragments()
        .map(FragmentPushdownPlan::indexes)
        .distinct()
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  /** Whether some fragment takes all of the columns from indexes. */
  boolean servesFromIndexes(Set<Column> columns) {
    return columns.isEmpty()
        || (skippedRows > 0 && routes.isEmpty())
        || fragments().anyMatch(fragment -> fragment.route(columns) == Route.INDEX);
  }

  public int fragmentsOn(Route route) {
    return routes.getOrDefault(route, 0);
  }

  /** Whether it is one task, and small enough for the JVM with this cache to do without a job. */
  public boolean fitsDriver(ReadCache cache) {
    return partitions.size() == 1 && TaskCosts.fitsDriver(work, MemoryBudget.of(cache));
  }

  QueryPlan inOnePartition() {
    return new QueryPlan(List.of(fragments().toList()), routes, skippedRows, work, notes);
  }
}
