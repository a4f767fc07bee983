package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import java.io.Serializable;

/** An aggregate function. All but {@code COUNT(*)} skip NULLs. */
public sealed interface Aggregate extends Serializable {
  record CountRows() implements Aggregate {
    @Override
    public String toString() {
      return "COUNT(*)";
    }
  }

  record CountValues(Column column) implements Aggregate {
    @Override
    public String toString() {
      return "COUNT(" + column + ")";
    }
  }

  record CountDistinct(Column column) implements Aggregate {
    @Override
    public String toString() {
      return "COUNT(DISTINCT " + column + ")";
    }
  }

  record Min(Column column) implements Aggregate {
    @Override
    public String toString() {
      return "MIN(" + column + ")";
    }
  }

  record Max(Column column) implements Aggregate {
    @Override
    public String toString() {
      return "MAX(" + column + ")";
    }
  }

  /** Of integers, wrapping on overflow; or of floats, as a double. */
  record Sum(Column column) implements Aggregate {
    @Override
    public String toString() {
      return "SUM(" + column + ")";
    }
  }
}
