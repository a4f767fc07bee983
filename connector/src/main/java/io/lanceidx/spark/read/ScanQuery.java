package io.lanceidx.spark.read;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.query.AggregateQuery;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * The query that a scan's readers run. One with late inputs is completed once, after planning and
 * before its tasks are sent.
 */
final class ScanQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  private final AggregateQuery planned;
  private final transient @Nullable LateBinding late;
  private volatile @Nullable AggregateQuery bound;

  ScanQuery(AggregateQuery planned, @Nullable LateBinding late) {
    this.planned = planned;
    this.late = late;
    this.bound = late == null ? planned : null;
  }

  AggregateQuery planned() {
    return planned;
  }

  AggregateQuery bound() {
    return requireNonNull(bound, "The scan runs before its subqueries and dimensions.");
  }

  synchronized boolean bind(
      List<@Nullable Object> scalars, Supplier<Optional<List<List<InternalRow>>>> dimensions) {
    if (bound == null) {
      bound =
          dimensions
              .get()
              .map(rows -> requireNonNull(late).bind(planned, scalars, rows))
              .orElse(null);
    }
    return bound != null;
  }

  /** Two queries that look alike may get different late inputs. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof ScanQuery query
            && late == null
            && query.late == null
            && planned.equals(query.planned));
  }

  @Override
  public int hashCode() {
    return planned.hashCode();
  }
}
