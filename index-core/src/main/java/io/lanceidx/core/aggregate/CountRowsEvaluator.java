package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/** {@code COUNT(*)}: the number of selected rows. */
record CountRowsEvaluator() implements IndexAggregateEvaluator {
  @Override
  public Optional<GroupKey> input() {
    return Optional.empty();
  }

  @Override
  public NeededDetail detail() {
    return NeededDetail.COUNTS;
  }

  @Override
  public PartialState newState() {
    return new Count();
  }

  static class Count implements PartialState {
    private long count;

    @Override
    public void add(Value value, long rows) {
      count += rows;
    }

    @Override
    public Value result() {
      return Value.of(count);
    }
  }

  @Override
  public ColumnType resultType() {
    return ColumnType.Scalar.LONG;
  }

  @Override
  public Optional<Fold.Kind> fold() {
    return Optional.empty();
  }
}
