package io.lanceidx.core.query;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Groupings over the rows that one filter selects. Each is answered on its own, in one pass. */
public record AggregateQuery(@Nullable Filter filter, List<Grouping> groupings)
    implements Serializable {
  public AggregateQuery {
    groupings = List.copyOf(groupings);
  }

  /** Aggregates with no GROUP BY. */
  public static AggregateQuery of(Optional<Filter> filter, List<Aggregate> aggregates) {
    return new AggregateQuery(filter.orElse(null), List.of(new Grouping(List.of(), aggregates)));
  }
}
