package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import io.lanceidx.core.value.ValueIndex;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The small side of a join, as a function of the table's join column. Keys that match the same rows
 * form a <em>class</em>, so a reader groups by class and only then looks at those rows. If 3,000
 * airports lie in 50 states, and the query uses just the state, there are 50 classes. A key that
 * the dimension has several times is no special case: its class has several rows.
 */
public final class Dimension implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The columns that the query uses of some equal rows, and how many they are. */
  public record Match(List<Value> values, long rows) implements Serializable {}

  private final Column column;
  private final ValueIndex keys;

  /**
   * By the key's number. Class 0 is that of all other keys, and has one row of NULLs, as a left
   * join gives.
   */
  private final int[] classOfKey;

  private final int classOfNull;
  private final List<List<Match>> classes;
  private final @Nullable KeyClasses dense;

  private Dimension(Builder built) {
    this.column = built.column;
    this.keys = built.keys;
    this.classOfKey = built.classOfKey;
    this.classOfNull = built.classOfNull;
    this.classes = built.classes;
    this.dense =
        Numbers.areWhole(column.type())
            ? KeyClasses.of(keys.integers(), classOfKey).orElse(null)
            : null;
  }

  /** The table's column that is joined. */
  public Column column() {
    return column;
  }

  public int classOf(Value key) {
    return key.isNull() ? classOfNull : classOfKey[keys.numberOf(key)];
  }

  /** Where the keys are whole numbers. */
  public int classOf(long key) {
    return dense == null ? classOfKey[keys.numberOf(key)] : dense.classOf(key);
  }

  /** The rows of each class. */
  public List<List<Match>> classes() {
    return classes;
  }

  /** Whether some key matches more than one row, so that the join changes counts and sums. */
  public boolean repeatsRows() {
    return classes.stream().anyMatch(rows -> rows.size() > 1 || rows.get(0).rows() > 1);
  }

  /** The table's rows that have a match. It is never unknown on a value. */
  public Filter matched() {
    Filter in = new ValueTest.In(column, Literals.of(keys));
    return hasNullKey() ? Filter.or(List.of(new ValueTest.IsNull(column), in)) : in;
  }

  /** The table's rows that have none. */
  public Filter unmatched() {
    Filter notIn = Filter.not(new ValueTest.In(column, Literals.of(keys)));
    return hasNullKey() ? notIn : Filter.or(List.of(new ValueTest.IsNull(column), notIn));
  }

  public boolean hasNullKey() {
    return classOfNull != 0;
  }

  public boolean isEmpty() {
    return keys.size() == 0 && !hasNullKey();
  }

  /** Takes the dimension's rows. A NULL key matches NULL, so leave it out for a plain {@code =}. */
  public static final class Builder {
    private final Column column;
    private final ValueIndex keys = new ValueIndex();
    private final List<List<Match>> classes = new ArrayList<>();
    private final Map<List<Match>, Integer> classNumbers = new HashMap<>();

    /** The rows of each key that came more than once, by the key's number; NULL has 0. */
    private final Map<Integer, Map<List<Value>, Long>> repeated = new HashMap<>();

    private int[] classOfKey = new int[16];
    private int classOfNull;

    /** {@code width} is the number of values in each row. */
    public Builder(Column column, int width) {
      this.column = column;
      classes.add(List.of(new Match(Collections.nCopies(width, Value.ofNull()), 1)));
    }

    public void add(Value key, List<Value> values, long rows) {
      int number = key.isNull() ? 0 : keys.add(key);
      if (number == classOfKey.length) {
        classOfKey = Arrays.copyOf(classOfKey, 2 * number);
      }
      int known = number == 0 ? classOfNull : classOfKey[number];
      if (known == 0) {
        place(number, List.of(new Match(values, rows)));
        return;
      }
      Match first = classes.get(known).get(0);
      repeated
          .computeIfAbsent(number, any -> new HashMap<>(Map.of(first.values(), first.rows())))
          .merge(values, rows, Long::sum);
    }

    public Dimension build() {
      repeated.forEach(
          (number, rows) ->
              place(
                  number,
                  rows.entrySet().stream()
                      .map(row -> new Match(row.getKey(), row.getValue()))
                      .toList()));
      return new Dimension(this);
    }

    private void place(int number, List<Match> rows) {
      int found = classNumbers.computeIfAbsent(rows, any -> classes.size());
      if (found == classes.size()) {
        classes.add(rows);
      }
      if (number == 0) {
        classOfNull = found;
      } else {
        classOfKey[number] = found;
      }
    }
  }
}
