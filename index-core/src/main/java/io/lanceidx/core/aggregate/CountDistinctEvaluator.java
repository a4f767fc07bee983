package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.util.Optional;

/** {@code COUNT(DISTINCT column)}: collects each value that at least one selected row holds. */
record CountDistinctEvaluator(Column column) implements IndexAggregateEvaluator {
  @Override
  public Optional<GroupKey> input() {
    return Optional.of(new GroupKey.ByValue(column));
  }

  @Override
  public NeededDetail detail() {
    return NeededDetail.PRESENCE;
  }

  @Override
  public PartialState newState() {
    return new DistinctValues();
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
