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
    @Nullable Filter filter,
    List<Grouping> groupings,
    OnNoRows onNoRows,
    List<Dimension> dimensions,
    Wanted wanted)
    implements Serializable {

  /** Which groups the answer must have. */
  public enum Wanted {
    ALL_GROUPS,
    /**
     * Those of more than one row; it may have others. Only for one grouping, answered by one task.
     */
    REPEATED_GROUPS
  }

  /** What a grouping without keys gives if no row is selected. */
  public enum OnNoRows {
    /** One row, as in SQL. Spark sums partial counts without a coalesce, so it needs the zeros. */
    ONE_ROW,
    /** No row. This suits value counts, where each row must stand for rows that exist. */
    NOTHING
  }

  public AggregateQuery {
    groupings = List.copyOf(groupings);
    dimensions = List.copyOf(dimensions);
  }

  public AggregateQuery(
      @Nullable Filter filter,
      List<Grouping> groupings,
      OnNoRows onNoRows,
      List<Dimension> dimensions) {
    this(filter, groupings, onNoRows, dimensions, Wanted.ALL_GROUPS);
  }

  public AggregateQuery(@Nullable Filter filter, List<Grouping> groupings, OnNoRows onNoRows) {
    this(filter, groupings, onNoRows, List.of());
  }

  public AggregateQuery(@Nullable Filter filter, List<Grouping> groupings) {
    this(filter, groupings, OnNoRows.ONE_ROW);
  }

  /** Aggregates with no GROUP BY. */
  public static AggregateQuery of(Optional<Filter> filter, List<Aggregate> aggregates) {
    return new AggregateQuery(filter.orElse(null), List.of(new Grouping(List.of(), aggregates)));
  }

  public AggregateQuery ofRepeatedGroups() {
    return new AggregateQuery(filter, groupings, onNoRows, dimensions, Wanted.REPEATED_GROUPS);
  }
}
