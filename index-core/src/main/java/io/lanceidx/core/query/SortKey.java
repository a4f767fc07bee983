package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.Comparator;

/** One column of an ORDER BY. */
public record SortKey(Column column, Direction direction, Nulls nulls) implements Serializable {
  public enum Direction {
    ASC,
    DESC;

    /** Puts the values that are not NULL in this direction. */
    public Comparator<Value> order() {
      Comparator<Value> ascending = Value::compare;
      return this == ASC ? ascending : ascending.reversed();
    }
  }

  public enum Nulls {
    FIRST,
    LAST
  }

  @Override
  public String toString() {
    return "%s %s NULLS %s".formatted(column, direction, nulls);
  }
}
