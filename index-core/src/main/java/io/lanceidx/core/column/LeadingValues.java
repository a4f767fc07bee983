package io.lanceidx.core.column;

import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.value.Value;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Finds the {@code n}th value of some rows in an order. It holds no more than {@code n} values. */
final class LeadingValues {
  private final Comparator<Value> order;
  private final NavigableMap<Value, Long> counts;
  private final int n;
  private long total;

  LeadingValues(SortKey.Direction direction, int n) {
    this.order = direction.order();
    this.counts = new TreeMap<>(order);
    this.n = n;
  }

  /** Whether rows with this value could still change the result. */
  boolean wants(Value value) {
    return !value.isNull() && (total < n || order.compare(value, counts.lastKey()) < 0);
  }

  void add(Value value, long rows) {
    if (rows > 0 && wants(value)) {
      counts.merge(value, rows, Long::sum);
      total += rows;
      while (total - counts.lastEntry().getValue() >= n) {
        total -= counts.pollLastEntry().getValue();
      }
    }
  }

  /** NULL if fewer rows were added. */
  Value nth() {
    return total < n ? Value.ofNull() : counts.lastKey();
  }
}
