package io.lanceidx.core.aggregate;

import io.lanceidx.core.value.ColumnType;

import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/** {@code COUNT(column)}: the masks less the NULL posting, the only one that it reads. */
record CountValuesEvaluator(Column column) implements IndexAggregateEvaluator {
  @Override
  public Optional<GroupKey> input() {
    return Optional.of(new GroupKey.ByTruth(new ValueTest.IsNull(column)));
  }

  @Override
  public NeededDetail detail() {
    return NeededDetail.COUNTS;
  }

  @Override
  public PartialState newState() {
    return new CountRowsEvaluator.Count() {
      @Override
      public void add(Value isNull, long rows) {
        super.add(isNull, isNull.equals(Value.of(false)) ? rows : 0);
      }
    };
  }

  @Override
  public ColumnType resultType() {
    return ColumnType.Scalar.LONG;
  }
}
