package io.lanceidx.core.aggregate;

import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.value.ColumnType;
import java.util.Optional;

/**
 * How one aggregate is answered. This is the extension point: a new aggregate is one such class and
 * one line in {@link #of}. The planner and the operator both ask it, so they can't disagree.
 */
public interface IndexAggregateEvaluator {
  static IndexAggregateEvaluator of(Aggregate aggregate) {
    if (aggregate instanceof Aggregate.CountValues count) {
      return new CountValuesEvaluator(count.column());
    }
    if (aggregate instanceof Aggregate.CountDistinct count) {
      return new CountDistinctEvaluator(count.column());
    }
    if (aggregate instanceof Aggregate.Min min) {
      return new ExtremeEvaluator(min.column(), Detail.LEAST);
    }
    if (aggregate instanceof Aggregate.Max max) {
      return new ExtremeEvaluator(max.column(), Detail.GREATEST);
    }
    if (aggregate instanceof Aggregate.Sum sum) {
      return new SumEvaluator(sum.column());
    }
    return new CountRowsEvaluator();
  }

  /** What tells rows apart for this aggregate; nothing for {@code COUNT(*)}. */
  Optional<GroupKey> input();

  /** How much it needs to know about the values of its input. */
  Detail detail();

  /** Whether it works on a column of this type. */
  default boolean supports(ColumnType type) {
    return type.isOrdered();
  }

  /** Whether an index of this kind can serve its column. */
  default boolean supports(IndexKind kind) {
    return kind.holdsValues();
  }

  /** The type of its result. */
  default ColumnType resultType() {
    return ColumnType.Scalar.LONG;
  }

  /** The state of a group that has no rows yet. */
  PartialState newState();
}
