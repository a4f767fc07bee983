package io.lanceidx.core.index;

import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.value.Value;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a btree's lookup file says of one page.
 *
 * @param bounds of its values that are not NULL. Empty where the lookup can't tell: a page that
 *     starts with NULLs has no least value there, and Lance sorts a negative NaN first.
 */
public record PageSummary(int rows, int nullRows, Optional<Bounds> bounds) {

  static PageSummary of(int rows, int nullRows, Value first, Value last) {
    boolean bounded = Stream.of(first, last).noneMatch(end -> end.isNull() || isNaN(end));
    return new PageSummary(
        rows, nullRows, bounded ? Optional.of(new Bounds(first, last)) : Optional.empty());
  }

  private static boolean isNaN(Value value) {
    return value instanceof Value.Float64 number && Double.isNaN(number.value());
  }

  public boolean hasValues() {
    return nullRows < rows;
  }

  /** Whether one of its rows may hold the value. */
  public boolean admits(Value value) {
    return value.isNull()
        ? nullRows > 0
        : hasValues() && bounds.map(range -> range.holds(value)).orElse(true);
  }

  /** The value of all its rows, if the lookup shows that they have the same. */
  Optional<Value> onlyValue() {
    return hasValues()
        ? bounds
            .filter(range -> nullRows == 0 && range.least().equals(range.greatest()))
            .map(Bounds::least)
        : Optional.of(Value.ofNull());
  }

  /** The results that a filter, which must not throw, may have on the page's rows. */
  Set<Truth> results(Filter filter) {
    Set<Truth> results = EnumSet.noneOf(Truth.class);
    if (nullRows > 0) {
      results.add(filter.test(Value.ofNull()));
    }
    if (hasValues()) {
      results.addAll(bounds.map(range -> range.results(filter)).orElse(EnumSet.allOf(Truth.class)));
    }
    return results;
  }

  /** A bound on how many values, other than NULL, it adds to those of the page before it. */
  long mostNewKeys(Optional<Bounds> previous) {
    if (bounds.isEmpty()) {
      return (long) rows - nullRows;
    }
    Value least = bounds.get().least();
    Value greatest = bounds.get().greatest();
    long keys = rows;
    if (least instanceof Value.Int64 from && greatest instanceof Value.Int64 to) {
      long span = to.value() - from.value(); // Negative if it overflows.
      keys = span >= 0 && span < rows ? span + 1 : rows;
    } else if (least.equals(greatest)) {
      keys = 1;
    }
    return previous.filter(before -> before.greatest().equals(least)).isPresent() ? keys - 1 : keys;
  }

  /** Whether the page is the one summarized. Pruning by a summary that is not would lose rows. */
  boolean describes(BtreePage page) {
    return page.rowIds().length == rows
        && (nullRows > 0) == page.keys().contains(Value.ofNull())
        && ascends(page.keys())
        && bounds.stream()
            .allMatch(
                range -> page.keys().stream().allMatch(key -> key.isNull() || range.holds(key)));
  }

  /** A zeroed stretch of values decodes without an error, but is seldom in order. */
  private static boolean ascends(List<Value> keys) {
    Value previous = Value.ofNull();
    for (Value key : keys) {
      if (!key.isNull() && !isNaN(key)) {
        if (!previous.isNull() && Value.compare(previous, key) > 0) {
          return false;
        }
        previous = key;
      }
    }
    return true;
  }
}
