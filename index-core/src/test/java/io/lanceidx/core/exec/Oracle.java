package io.lanceidx.core.exec;

import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.testing.History;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Answers queries row by row, on plain Java values, with none of the engine's logic. */
record Oracle(Collection<Object[]> rows) {
  /** A filter, and what it means: true, false or null. */
  record Condition(Filter filter, Function<Object[], Boolean> meaning) {}

  /** A grouping key, and what it is for a row. */
  record Key(GroupKey key, Function<Object[], Object> meaning) {}

  static Object cell(Object[] row, Column column) {
    return row[History.COLUMNS.indexOf(column.root())];
  }

  static Value valueOf(Object value) {
    if (value instanceof Double number) {
      return Value.of(number);
    }
    if (value instanceof Number number) {
      return Value.of(number.longValue());
    }
    if (value instanceof Boolean truth) {
      return Value.of(truth);
    }
    return value == null ? Value.ofNull() : Value.of((String) value);
  }

  /** Spark's order. Adding zero makes -0.0 into 0.0, and code points sort as UTF-8 does. */
  static int compare(Object left, Object right) {
    if (left instanceof String text) {
      return Arrays.compare(text.codePoints().toArray(), ((String) right).codePoints().toArray());
    }
    return Double.compare(
        ((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
  }

  Oracle where(Condition condition) {
    return new Oracle(
        rows.stream().filter(row -> Objects.equals(condition.meaning().apply(row), true)).toList());
  }

  /** Each group's results, with 0.0 for -0.0. */
  Map<List<Value>, List<Value>> groupBy(List<Key> keys, List<Aggregate> aggregates) {
    Map<List<Value>, List<Object[]>> groups = new HashMap<>();
    if (keys.isEmpty()) {
      groups.put(List.of(), new ArrayList<>());
    }
    for (Object[] row : rows) {
      List<Value> group = keys.stream().map(key -> valueOf(key.meaning().apply(row))).toList();
      groups.computeIfAbsent(group, any -> new ArrayList<>()).add(row);
    }
    Map<List<Value>, List<Value>> results = new HashMap<>();
    groups.forEach(
        (group, members) ->
            results.put(
                group,
                aggregates.stream().map(new Oracle(members)::of).map(Oracle::valueOf).toList()));
    return results;
  }

  private Object of(Aggregate aggregate) {
    return switch (aggregate.kind()) {
      case COUNT_ROWS -> (Object) rows.size();
      case COUNT_VALUES -> present(aggregate.column()).count();
      case COUNT_DISTINCT -> present(aggregate.column()).distinct().count();
      case MIN -> present(aggregate.column()).min(Oracle::compare).orElse(null);
      case MAX -> present(aggregate.column()).max(Oracle::compare).orElse(null);
      case SKETCH, CHECKED_SUM, EXACT_SUM, SUM_OVERFLOWS ->
          throw new IllegalArgumentException("The tests of the connector compare it with Spark's.");
      case SUM -> present(aggregate.column()).reduce(Oracle::add).orElse(null);
    };
  }

  /** The doubles are multiples of a quarter, so their sum is exact in any order. */
  private static Object add(Object left, Object right) {
    if (left instanceof Double number) {
      return number + (Double) right;
    }
    return ((Number) left).longValue() + ((Number) right).longValue();
  }

  private Stream<Object> present(Column column) {
    return rows.stream()
        .map(row -> cell(row, column))
        .filter(Objects::nonNull)
        .map(value -> value instanceof Double number ? (Object) (number + 0.0) : value);
  }
}
