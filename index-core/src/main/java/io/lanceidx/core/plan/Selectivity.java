package io.lanceidx.core.plan;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Guesses how much a filter keeps, from a btree's pages or as if all values of a column were
 * equally common. Where it has nothing to go by, it guesses all.
 */
record Selectivity(@Nullable Filter filter, Map<Column, ColumnPlan> columns) {

  /** The share of the rows. */
  double share() {
    return filter == null ? 1 : shareOf(filter);
  }

  /** How many of a column's values it lets through; {@code Long.MAX_VALUE} if it names none. */
  long likelyValuesOf(Column column) {
    return Stream.ofNullable(filter)
        .flatMap(all -> all.conjuncts().stream())
        .filter(conjunct -> conjunct instanceof ValueTest test && test.column().equals(column))
        .mapToLong(
            test -> test instanceof ValueTest.Late late ? late.likelyValues() : namedValues(test))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private double shareOf(Filter part) {
    if (part instanceof Filter.Junction junction) {
      DoubleStream shares = junction.operands().stream().mapToDouble(this::shareOf);
      return junction.connective() == Filter.Connective.AND
          ? shares.reduce(1, (left, right) -> left * right)
          : Math.min(1, shares.sum());
    }
    if (!(part instanceof ValueTest.In
        || part instanceof ValueTest.AmongKeys
        || part instanceof ValueTest.Compare)) {
      return 1;
    }
    ColumnPlan column = requireNonNull(columns.get(((ValueTest) part).column()));
    return column
        .shareInBtree(part)
        .orElseGet(
            () ->
                Math.min(
                    1, (double) namedValues(part) / (double) Math.max(1, column.countedValues())));
  }

  private static long namedValues(Filter test) {
    if (test instanceof ValueTest.In || test instanceof ValueTest.AmongKeys) {
      return ((ValueTest) test).listedValues();
    }
    return test instanceof ValueTest.Compare compare && compare.operator() == Operator.EQUAL
        ? 1
        : Long.MAX_VALUE;
  }
}
