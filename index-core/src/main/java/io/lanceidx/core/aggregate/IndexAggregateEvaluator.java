package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.value.ColumnType;
import java.util.Optional;

/**
 * How one aggregate is answered: from the value counts of its column, or as a fold of numbers
 * inside the kernel. The planner and the operator both ask it, so they can't disagree.
 */
public interface IndexAggregateEvaluator {
  static IndexAggregateEvaluator of(Aggregate aggregate) {
    return switch (aggregate.kind()) {
      case COUNT_ROWS -> new CountRowsEvaluator();
      case COUNT_VALUES -> new CountValuesEvaluator(aggregate.operand());
      case COUNT_DISTINCT -> new CountDistinctEvaluator(aggregate.column());
      case MIN -> new ExtremeEvaluator(aggregate.operand(), NeededDetail.LEAST);
      case MAX -> new ExtremeEvaluator(aggregate.operand(), NeededDetail.GREATEST);
      case SUM -> new SumEvaluator(aggregate.operand());
      case EXACT_SUM -> new ExactSumEvaluator(aggregate.operand());
    };
  }

  /**
   * What tells rows apart for this aggregate; nothing for {@code COUNT(*)}. Only for a plain
   * column.
   */
  Optional<GroupKey> input();

  /** How much it needs to know about the values of its input. */
  NeededDetail detail();

  /** The fold that gives the same result, if there is one. */
  Optional<Fold.Kind> fold();

  /** Whether it works on a column of this type. */
  default boolean supports(ColumnType type) {
    return type.isOrdered();
  }

  /** The type of its result. */
  ColumnType resultType();

  /** The state of a group that has no rows yet. */
  PartialState newState();
}
