package io.lanceidx.core.aggregate;

import io.lanceidx.core.query.Operator;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** One aggregate's progress in one group. */
public interface PartialState {
  /** Takes {@code rows} rows on which the evaluator's input is {@code value}. */
  void add(Value value, long rows);

  /** Takes the result of the evaluator's fold over some rows, which each count so many times. */
  default void addFolded(Value result, long times) {
    add(result, times);
  }

  /** About how much heap the values that it holds take. 0 for a state of a fixed size. */
  default long heapBytes() {
    return 0;
  }

  /** The aggregate over the rows taken. */
  Value result();

  class RowCount implements PartialState {
    long count;

    @Override
    public void add(Value value, long rows) {
      count += rows;
    }

    @Override
    public Value result() {
      return Value.of(count);
    }
  }

  /** Its input tells whether the column is NULL. */
  final class ValueCount extends RowCount {
    @Override
    public void add(Value isNull, long rows) {
      count += isNull.equals(Value.of(false)) ? rows : 0;
    }

    @Override
    public void addFolded(Value values, long times) {
      count += ((Value.Int64) values).value() * times;
    }
  }

  /** The least or the greatest value. */
  final class Extreme implements PartialState {
    private final Operator beats;
    private Value best = Value.ofNull();

    Extreme(Operator beats) {
      this.beats = beats;
    }

    @Override
    public void add(Value value, long rows) {
      if (!value.isNull() && (best.isNull() || beats.holds(Value.compare(value, best)))) {
        best = value;
      }
    }

    @Override
    public long heapBytes() {
      return best instanceof Value.Bytes ? best.heapBytes() : 0;
    }

    @Override
    public Value result() {
      return best;
    }
  }

  /** Integers wrap, as they do without ANSI. */
  final class Sum implements PartialState {
    private final ColumnType type;
    private boolean any;
    private long integers;
    private double floats;

    Sum(ColumnType type) {
      this.type = type;
    }

    @Override
    public void add(Value value, long rows) {
      any |= !value.isNull();
      if (value instanceof Value.Int64 integer) {
        integers += integer.value() * rows;
      } else if (value instanceof Value.Decimal folded) {
        integers +=
            folded.value().longValue() * rows; // The low 64 bits, as wrapping would leave them.
      } else if (value instanceof Value.Float64 number) {
        floats += number.value() * (double) rows;
      }
    }

    @Override
    public Value result() {
      return !any ? Value.ofNull() : type.isFloating() ? Value.of(floats) : Value.of(integers);
    }
  }

  /** For integers so small that only the rows of a huge join can overflow their sum. */
  final class CheckedSum implements PartialState {
    private boolean any;
    private long sum;

    @Override
    public void add(Value value, long rows) {
      if (!value.isNull()) {
        any = true;
        sum =
            Math.addExact(
                sum,
                Math.multiplyExact(
                    value instanceof Value.Decimal folded
                        ? folded.value().longValueExact()
                        : ((Value.Int64) value).value(),
                    rows));
      }
    }

    @Override
    public Value result() {
      return any ? Value.of(sum) : Value.ofNull();
    }
  }

  /** The sum of integers or decimals, as a decimal. */
  class ExactSum implements PartialState {
    private final int scale;
    private @Nullable BigDecimal sum;

    ExactSum(ColumnType type) {
      this.scale = type instanceof ColumnType.Decimal decimal ? decimal.scale() : 0;
    }

    final boolean overflows() {
      return sum != null
          && sum.precision() - sum.scale() + scale > IndexAggregateEvaluator.EXACT_DIGITS;
    }

    @Override
    public void add(Value value, long rows) {
      if (!value.isNull()) {
        BigDecimal each =
            value instanceof Value.Decimal decimal
                ? decimal.value()
                : BigDecimal.valueOf(((Value.Int64) value).value());
        BigDecimal all = rows == 1 ? each : each.multiply(BigDecimal.valueOf(rows));
        sum = sum == null ? all : sum.add(all);
      }
    }

    @Override
    public Value result() {
      return sum == null ? Value.ofNull() : new Value.Decimal(overflows() ? BigDecimal.ZERO : sum);
    }
  }

  /** Whether an exact sum has too many digits. */
  final class Overflow extends ExactSum {
    Overflow(ColumnType type) {
      super(type);
    }

    @Override
    public Value result() {
      return Value.of(overflows());
    }
  }
}
