package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.io.Serializable;
import java.util.Set;

/** Something that rows are grouped by: a column's value, its bucket or a condition's result. */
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
   * A condition's result: true, false or NULL. This is how one aggregate gets a filter of its own,
   * and it reads only the postings that the condition names.
   */
  record ByTruth(Filter condition) implements GroupKey {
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
