package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.io.Serializable;
import java.util.Set;

/** Something that rows are grouped by. */
public sealed interface GroupKey extends Serializable {
  Set<Column> columns();

  ColumnType type();

  /** The column's value. */
  record ByValue(Column column) implements GroupKey {
    @Override
    public Set<Column> columns() {
      return Set.of(column);
    }

    @Override
    public ColumnType type() {
      return column.type();
    }

    @Override
    public String toString() {
      return column.toString();
    }
  }

  /** The bucket that the column's value falls in. */
  record ByBucket(Column column, Bucketing buckets, ColumnType type) implements GroupKey {
    @Override
    public Set<Column> columns() {
      return Set.of(column);
    }

    @Override
    public String toString() {
      return buckets.toString();
    }
  }

  /**
   * A column of the {@link Dimension} row that the column's value is joined to.
   *
   * @param dimension its position among the query's
   * @param field the position of that column among the dimension's values
   * @param likelyClasses a guess at the combinations of all those values
   */
  record ByLookup(
      Column column, int dimension, int field, ColumnType type, String name, long likelyClasses)
      implements GroupKey {
    @Override
    public Set<Column> columns() {
      return Set.of(column);
    }

    @Override
    public String toString() {
      return name + " of " + column;
    }
  }

  /** Each element of a list, as in {@code explode}: a row counts once for each of them. */
  record ByElement(Column column, EmptyList emptyList) implements GroupKey {
    /** What becomes of a row whose list is empty or NULL. */
    public enum EmptyList {
      DROPPED,
      ONE_NULL
    }

    @Override
    public Set<Column> columns() {
      return Set.of(column);
    }

    @Override
    public ColumnType type() {
      return column.type().children().get(0);
    }

    @Override
    public String toString() {
      return "each element of " + column;
    }
  }

  /**
   * A condition's result. This is how one aggregate gets a filter of its own, and it reads only the
   * postings that the condition names.
   */
  record ByTruth(Filter condition, Unknown unknown) implements GroupKey {
    /**
     * The key of the rows on which the condition is unknown. A label list can't tell them from the
     * false ones.
     */
    public enum Unknown {
      NULL,
      FALSE
    }

    public ByTruth(Filter condition) {
      this(
          condition,
          condition.leaves().allMatch(ValueTest.IsNull.class::isInstance)
              ? Unknown.FALSE
              : Unknown.NULL);
    }

    @Override
    public Set<Column> columns() {
      return condition.columns();
    }

    @Override
    public ColumnType type() {
      return ColumnType.Scalar.BOOLEAN;
    }

    @Override
    public String toString() {
      return condition.toString();
    }
  }
}
