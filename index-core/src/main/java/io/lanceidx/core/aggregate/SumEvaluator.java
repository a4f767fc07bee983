package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/** {@code SUM}: each key times the number of its rows. Integers wrap, as they do without ANSI. */
record SumEvaluator(Operand operand) implements IndexAggregateEvaluator {
  @Override
  public Optional<GroupKey> input() {
    return Optional.of(new GroupKey.ByValue(((Operand.Stored) operand).column()));
  }

  @Override
  public NeededDetail detail() {
    return NeededDetail.COUNTS;
  }

  @Override
  public boolean supports(ColumnType type) {
    return type.isIntegral() || type.isFloating();
  }

  @Override
  public ColumnType resultType() {
    return operand.type().isFloating() ? ColumnType.Scalar.DOUBLE : ColumnType.Scalar.LONG;
  }

  @Override
  public PartialState newState() {
    return new PartialState() {
      private boolean any;
      private long integers;
      private double floats;

      @Override
      public void add(Value value, long rows) {
        any |= !value.isNull();
        if (value instanceof Value.Int64 integer) {
          integers += integer.value() * rows;
        } else if (value instanceof Value.Decimal folded) {
          // The low 64 bits, as wrapping would leave them.
          integers += folded.value().longValue() * rows;
        } else if (value instanceof Value.Float64 number) {
          floats += number.value() * (double) rows;
        }
      }

      @Override
      public Value result() {
        if (!any) {
          return Value.ofNull();
        }
        return operand.type().isFloating() ? Value.of(floats) : Value.of(integers);
      }
    };
  }

  @Override
  public Optional<Fold.Kind> fold() {
    return Optional.of(Fold.Kind.SUM);
  }
}
