package io.lanceidx.core.query;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Groupings over the rows that one filter selects. Each is answered on its own, in one pass.
 *
 * @param dimensions each row counts once for each row that it is joined to in each of these. They
 *     are not known yet while the query is planned.
 */
public record AggregateQuery(
    @Nullable Filter filter, List<Grouping> groupings, Answer answer, List<Dimension> dimensions)
    implements Serializable {
  /** What the rows of one reader are. */
  public enum Answer {
    /**
     * One row for each group. A grouping without keys has one even if no row is selected, as in
     * SQL.
     */
    FINAL,
    /**
     * The same, but a group may come in several rows. Spark sums them without a coalesce, so it
     * needs the zeros.
     */
    PARTIAL,
    /** A group may come in several rows, and each of them stands for rows that exist. */
    WEIGHTED
  }

  public AggregateQuery {
    groupings = List.copyOf(groupings);
    dimensions = List.copyOf(dimensions);
  }

  public AggregateQuery(@Nullable Filter filter, List<Grouping> groupings, Answer answer) {
    this(filter, groupings, answer, List.of());
  }

  /** The final answer to aggregates with no GROUP BY. */
  public static AggregateQuery of(Optional<Filter> filter, List<Aggregate> aggregates) {
    return new AggregateQuery(
        filter.orElse(null), List.of(new Grouping(List.of(), aggregates)), Answer.FINAL);
  }
}
