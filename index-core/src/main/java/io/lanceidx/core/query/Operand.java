package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.stream.Stream;

/**
 * The argument of an aggregate: a column, or arithmetic on numeric columns. NULL in any part gives
 * NULL.
 */
public sealed interface Operand extends Serializable {
  ColumnType type();

  Stream<Column> columns();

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

  /** Not NULL. */
  record Constant(Value value, ColumnType type) implements Operand {
    @Override
    public Stream<Column> columns() {
      return Stream.empty();
    }

    @Override
    public String toString() {
      return Literals.format(type, value);
    }
  }

  /** An integer as a wider one or as a double, or a float as a double. */
  record Widened(Operand narrow, ColumnType type) implements Operand {
    @Override
    public Stream<Column> columns() {
      return narrow.columns();
    }

    @Override
    public String toString() {
      return narrow.toString();
    }
  }

  /**
   * Both sides have its type: int, long, float or double. Only doubles are divided.
   *
   * @param exceptional gives the result where an integer overflows or the divisor is zero
   */
  record Arithmetic(Sign sign, Operand left, Operand right, Exceptional exceptional)
      implements Operand {
    public enum Sign {
      PLUS('+'),
      MINUS('-'),
      TIMES('*'),
      DIVIDE('/');

      private final char symbol;

      Sign(char symbol) {
        this.symbol = symbol;
      }
    }

    /** Spark's own operator, which wraps, gives NULL or throws as the session says. */
    public interface Exceptional extends Serializable {
      Value apply(Value left, Value right);
    }

    @Override
    public ColumnType type() {
      return left.type();
    }

    @Override
    public Stream<Column> columns() {
      return Stream.concat(left.columns(), right.columns());
    }

    @Override
    public String toString() {
      return "(%s %s %s)".formatted(left, sign.symbol, right);
    }
  }
}
