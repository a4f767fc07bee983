package io.lanceidx.core.plan;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A query's fragments, packed into partitions. There is always one, even for an empty table.
 *
 * @param routes how many fragments take each route, unless an index then fails verification
 * @param notes why fragments are scanned, and what would help
 */
public record QueryPlan(
    List<List<FragmentPushdownPlan>> partitions, Map<Route, Integer> routes, List<String> notes) {

  public Stream<FragmentPushdownPlan> fragments() {
    return partitions.stream().flatMap(List::stream);
  }

  public boolean usesIndexes() {
    return fragments().anyMatch(fragment -> !fragment.bindings().isEmpty());
  }

  public int fragmentsOn(Route route) {
    return routes.getOrDefault(route, 0);
  }

  public QueryPlan inOnePartition() {
    return new QueryPlan(List.of(fragments().toList()), routes, notes);
  }
}
