package io.lanceidx.core.plan;

import java.util.stream.Collectors;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.aggregate.GroupingPass;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.function.ToLongFunction;
import io.lanceidx.core.query.Truth;
import static java.util.Objects.requireNonNull;

/** How many groups and distinct values the passes of a query find. */
record GroupCounts(List<GroupingPass> passes, Map<Column, ColumnPlan> columns) {
  /** A bound for some fragments. Each row that an index lacks may be a group of its own. */
  long most(List<FragmentPushdownPlan> fragments) {
    long rows = fragments.stream().mapToLong(plan -> plan.fragment().liveRows()).sum();
    long groups = 0;
    for (GroupingPass pass : passes) {
      Set<Column> keys = valueKeys(pass).map(ColumnPlan::column).collect(Collectors.toSet());
      long unindexed =
          keys.isEmpty() || pass.detail().isExtreme()
              ? 0
              : fragments.stream().filter(plan -> plan.route(keys) == Route.SCAN).mapToLong(plan -> plan.fragment().liveRows()).sum();
      groups += Math.min(rows, combinations(pass, ColumnPlan::mostIndexedValues, rows) + unindexed);
    }
    return groups;
  }

  /** A guess for the whole table. It only ever decides between two ways that are both safe. */
  long likely(long rows) {
    return passes.stream().mapToLong(pass -> combinations(pass, column -> column.likelyValues(rows), rows)).sum();
  }

  /** About how much heap the keys of one group take. */
  long keyBytes() {
    return passes.stream().mapToLong(pass -> valueKeys(pass).mapToLong(ColumnPlan::valueBytes).sum()).max().orElse(0);
  }

  private long combinations(GroupingPass pass, ToLongFunction<ColumnPlan> valuesOf, long rows) {
    long conditions = pass.keys().stream().filter(GroupKey.ByTruth.class::isInstance).count();
    double combinations =
        valueKeys(pass).mapToDouble(column -> (double) valuesOf.applyAsLong(column)).reduce(Math.pow(Truth.values().length, (double) conditions), (a, b) -> a * b);
    return pass.detail().isExtreme() ? 1 : (long) Math.min((double) rows, combinations);
  }

  private Stream<ColumnPlan> valueKeys(GroupingPass pass) {
    return pass.keys().stream()
        .filter(GroupKey.ByValue.class::isInstance)
        .map(key -> requireNonNull(columns.get(((GroupKey.ByValue) key).column())));
  }
}
