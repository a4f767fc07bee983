package io.lanceidx.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import java.util.Optional;

/**
 * How one aggregate is answered: from the value counts of its column, or as a fold of numbers
 * inside the kernel. The planner and the operator both ask it, so they can't disagree.
 */
public record IndexAggregateEvaluator(Aggregate aggregate) {
  static final int EXACT_DIGITS = 38;

  public static IndexAggregateEvaluator of(Aggregate aggregate) {
    return new IndexAggregateEvaluator(aggregate);
  }

  /** What tells rows apart for this aggregate. Only for a plain column. */
  public Optional<GroupKey> input() {
    return switch (aggregate.kind()) {
      case COUNT_ROWS -> Optional.empty();
      // Of a bitmap index, this reads only the posting of NULL.
      case COUNT_VALUES ->
          Optional.of(new GroupKey.ByTruth(new ValueTest.IsNull(aggregate.column())));
      case COUNT_DISTINCT, MIN, MAX, SUM, CHECKED_SUM, EXACT_SUM, SUM_OVERFLOWS, SKETCH ->
          Optional.of(new GroupKey.ByValue(aggregate.column()));
    };
  }

  /** How much it needs to know about the values of its input. */
  public NeededDetail detail() {
    return switch (aggregate.kind()) {
      case COUNT_ROWS, COUNT_VALUES, SUM, CHECKED_SUM, EXACT_SUM, SUM_OVERFLOWS, SKETCH ->
          NeededDetail.COUNTS;
      case COUNT_DISTINCT -> NeededDetail.PRESENCE;
      case MIN -> NeededDetail.LEAST;
      case MAX -> NeededDetail.GREATEST;
    };
  }

  /** The fold that gives the same result, if there is one. */
  public Optional<Fold.Kind> fold() {
    return switch (aggregate.kind()) {
      case COUNT_ROWS, COUNT_DISTINCT -> Optional.empty();
      case COUNT_VALUES -> Optional.of(Fold.Kind.COUNT);
      case SKETCH -> Optional.of(Fold.Kind.VALUES);
      case MIN -> Optional.of(Fold.Kind.MIN);
      case MAX -> Optional.of(Fold.Kind.MAX);
      case SUM, CHECKED_SUM, EXACT_SUM, SUM_OVERFLOWS -> Optional.of(Fold.Kind.SUM);
    };
  }

  /** Whether it works on a column of this type. */
  public boolean supports(ColumnType type) {
    return switch (aggregate.kind()) {
      case COUNT_ROWS, COUNT_VALUES, COUNT_DISTINCT, MIN, MAX, SKETCH -> type.isOrdered();
      case SUM -> type.isIntegral() || type.isFloating();
      case CHECKED_SUM -> type.isIntegral();
      case EXACT_SUM, SUM_OVERFLOWS ->
          type.isIntegral() || (type instanceof ColumnType.Decimal && Numbers.fitBits(type));
    };
  }

  public ColumnType resultType() {
    return switch (aggregate.kind()) {
      case COUNT_ROWS, COUNT_VALUES, COUNT_DISTINCT, CHECKED_SUM, SUM_OVERFLOWS ->
          ColumnType.Scalar.LONG;
      case MIN, MAX -> aggregate.operand().type();
      case SKETCH -> ColumnType.Scalar.BINARY;
      case SUM ->
          aggregate.operand().type().isFloating()
              ? ColumnType.Scalar.DOUBLE
              : ColumnType.Scalar.LONG;
      case EXACT_SUM ->
          new ColumnType.Decimal(
              EXACT_DIGITS,
              aggregate.operand().type() instanceof ColumnType.Decimal decimal
                  ? decimal.scale()
                  : 0);
    };
  }

  /** The state of a group that has no rows yet. */
  public PartialState newState() {
    return switch (aggregate.kind()) {
      case COUNT_ROWS -> new PartialState.RowCount();
      case COUNT_VALUES -> new PartialState.ValueCount();
      case COUNT_DISTINCT -> new DistinctValues();
      case SKETCH -> new SketchState(requireNonNull(aggregate.sketch()).newState());
      case MIN -> new PartialState.Extreme(Operator.LESS);
      case MAX -> new PartialState.Extreme(Operator.GREATER);
      case SUM -> new PartialState.Sum(aggregate.operand().type());
      case CHECKED_SUM -> new PartialState.CheckedSum();
      case EXACT_SUM -> new PartialState.ExactSum(aggregate.operand().type());
      case SUM_OVERFLOWS -> new PartialState.Overflow(aggregate.operand().type());
    };
  }
}
