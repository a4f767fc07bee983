package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The argument of an aggregate, or a condition on several columns. */
public sealed interface Operand extends Serializable {
  ColumnType type();

  /** The columns and conditions that it is worked out from. */
  default List<Operand> inputs() {
    return List.of(this);
  }

  default Stream<Column> columns() {
    return inputs().stream().flatMap(Operand::columns);
  }

  record Stored(Column column) implements Operand {
    @Override
    public ColumnType type() {
      return column.type();
    }

    @Override
    public Stream<Column> columns() {
      return Stream.of(column);
    }

    @Override
    public String toString() {
      return column.toString();
    }
  }

  /** Two numbers of each row, for a {@link Sketch}. */
  record Pair(Operand first, Operand second) implements Operand {
    @Override
    public ColumnType type() {
      return first.type();
    }

    @Override
    public List<Operand> inputs() {
      return Stream.of(first, second).flatMap(part -> part.inputs().stream()).distinct().toList();
    }

    @Override
    public String toString() {
      return first + ", " + second;
    }
  }

  /** The result of a condition that can't throw. Indexes answer it as they would a filter. */
  record Holds(GroupKey.ByTruth condition) implements Operand {
    @Override
    public ColumnType type() {
      return ColumnType.Scalar.BOOLEAN;
    }

    @Override
    public Stream<Column> columns() {
      return condition.columns().stream();
    }
  }

  /**
   * Any expression of numbers and conditions that gives a number.
   *
   * @param usual the same on primitive arrays, for the rows on which nothing overflows or is
   *     divided by zero; null if there is no such form
   * @param exact decides all other rows
   */
  record Computed(List<Operand> inputs, @Nullable Term usual, RowFunction exact, ColumnType type)
      implements Operand {
    /** Spark's own expression, which wraps, rounds, gives NULL or throws as the session says. */
    public interface RowFunction extends Serializable {
      Value apply(Value[] inputs);

      boolean mayThrow();
    }

    public boolean mayThrow() {
      return exact.mayThrow();
    }

    @Override
    public String toString() {
      return exact.toString();
    }
  }
}
