package io.lanceidx.core.plan;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Guesses what share of the rows a filter keeps, as if all values of a column were equally common.
 * Where it has nothing to go by, it guesses all.
 */
record Selectivity(Map<Column, ColumnPlan> columns) {
  double of(@Nullable Filter filter) {
    if (filter instanceof Filter.Junction junction) {
      DoubleStream shares = junction.operands().stream().mapToDouble(this::of);
      return junction.connective() == Filter.Connective.AND
          ? shares.reduce(1, (left, right) -> left * right)
          : Math.min(1, shares.sum());
    }
    if (filter instanceof ValueTest.In in) {
      return shareOf(in.literals().sorted().size(), in.column());
    }
    return filter instanceof ValueTest.Compare compare && compare.operator() == Operator.EQUAL
        ? shareOf(1, compare.column())
        : 1;
  }

  private double shareOf(int values, Column column) {
    return Math.min(
        1,
        (double) values
            / (double) Math.max(1, requireNonNull(columns.get(column)).countedValues()));
  }
}
