package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/**
 * {@code COUNT(column)}: the selected rows that are not NULL. Of a bitmap index it reads only the
 * posting of NULL.
 */
record CountValuesEvaluator(Operand operand) implements IndexAggregateEvaluator {
  @Override
  public Optional<GroupKey> input() {
    return Optional.of(
        new GroupKey.ByTruth(new ValueTest.IsNull(((Operand.Stored) operand).column())));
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

      @Override
      public void addFolded(Value count, long times) {
        super.add(count, ((Value.Int64) count).value() * times);
      }
    };
  }

  @Override
  public ColumnType resultType() {
    return ColumnType.Scalar.LONG;
  }

  @Override
  public Optional<Fold.Kind> fold() {
    return Optional.of(Fold.Kind.COUNT);
  }
}
