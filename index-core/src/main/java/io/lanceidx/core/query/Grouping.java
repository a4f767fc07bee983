package io.lanceidx.core.query;

import java.io.Serializable;
import java.util.List;

/**
 * One GROUP BY with its aggregates. Without aggregates it asks only which groups exist, which lets
 * a key stop at its first row.
 */
public record Grouping(List<GroupKey> keys, List<Aggregate> aggregates) implements Serializable {
  public Grouping {
    keys = List.copyOf(keys);
    aggregates = List.copyOf(aggregates);
  }
}
