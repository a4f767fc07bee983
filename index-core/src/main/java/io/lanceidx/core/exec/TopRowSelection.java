package io.lanceidx.core.exec;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.query.TopRows;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/**
 * Narrows some rows to those that can be among the first of an order. For each sort key it finds
 * the value at which the limit falls. The rows before that value are in, and the next key decides
 * among those that hold it.
 */
record TopRowSelection(FragmentGroup fragments, TopRows top) {

  FragmentMasks among(FragmentMasks rows) {
    return first(top.rows(), rows, 0);
  }

  private FragmentMasks first(int n, FragmentMasks rows, int position) {
    if (position > 0 && !CostModel.isWorthSorting(rows.count(), n)) {
      return rows;
    }
    if (position == top.keys().size()) {
      return top.ties() == TopRows.Ties.FREE ? rows.first(n) : rows;
    }
    SortKey key = top.keys().get(position);
    Filter isNull = new ValueTest.IsNull(key.column());
    if (key.nulls() == SortKey.Nulls.LAST) {
      return firstValues(n, rows, position)
          .orElseGet(
              () -> {
                FragmentMasks nulls = where(isNull, rows);
                return withTies(n, rows.minus(nulls), nulls, position);
              });
    }
    FragmentMasks nulls = where(isNull, rows);
    return nulls.count() >= n
        ? first(n, nulls, position + 1)
        : firstValues(n - (int) nulls.count(), rows, position).map(nulls::plus).orElse(rows);
  }

  /** Empty if fewer than {@code n} of the rows have a value for the key. */
  private Optional<FragmentMasks> firstValues(int n, FragmentMasks rows, int position) {
    SortKey key = top.keys().get(position);
    Value last = fragments.source(key.column()).nth(rows, key.direction(), n);
    if (last.isNull()) {
      return Optional.empty();
    }
    Operator upTo =
        key.direction() == SortKey.Direction.ASC
            ? Operator.LESS_OR_EQUAL
            : Operator.GREATER_OR_EQUAL;
    FragmentMasks leading = where(new ValueTest.Compare(key.column(), upTo, last), rows);
    if (!CostModel.isWorthSorting(leading.count(), n)) {
      return Optional.of(leading);
    }
    FragmentMasks tied = where(new ValueTest.Compare(key.column(), Operator.EQUAL, last), leading);
    return Optional.of(withTies(n, leading.minus(tied), tied, position));
  }

  /** {@code ahead} are fewer than {@code n} rows. */
  private FragmentMasks withTies(int n, FragmentMasks ahead, FragmentMasks tied, int position) {
    return ahead.plus(first(n - (int) ahead.count(), tied, position + 1));
  }

  private FragmentMasks where(Filter filter, FragmentMasks rows) {
    return rows.select(fragments.selection(filter, Truth.TRUE));
  }
}
