package io.lanceidx.core.aggregate;

import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/** {@code COUNT(*)}: the cardinality of the masks. */
record CountRowsEvaluator() implements IndexAggregateEvaluator {
  @Override
  public Optional<GroupKey> input() {
    return Optional.empty();
  }

  @Override
  public Detail detail() {
    return Detail.COUNTS;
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
}
