package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/**
 * {@code MIN} or {@code MAX}: an index walks its keys from one end, to the first that a row holds.
 */
record ExtremeEvaluator(Operand operand, NeededDetail detail) implements IndexAggregateEvaluator {
  @Override
  public Optional<GroupKey> input() {
    return Optional.of(new GroupKey.ByValue(((Operand.Stored) operand).column()));
  }

  @Override
  public ColumnType resultType() {
    return operand.type();
  }

  @Override
  public PartialState newState() {
    Operator beats = detail == NeededDetail.LEAST ? Operator.LESS : Operator.GREATER;
    return new PartialState() {
      private Value best = Value.ofNull();

      @Override
      public void add(Value value, long rows) {
        if (!value.isNull() && (best.isNull() || beats.holds(Value.compare(value, best)))) {
          best = value;
        }
      }

      @Override
      public long heapBytes() {
        return best instanceof Value.Bytes ? best.heapBytes() : 0;
      }

      @Override
      public Value result() {
        return best;
      }
    };
  }

  @Override
  public Optional<Fold.Kind> fold() {
    return Optional.of(detail == NeededDetail.LEAST ? Fold.Kind.MIN : Fold.Kind.MAX);
  }
}
