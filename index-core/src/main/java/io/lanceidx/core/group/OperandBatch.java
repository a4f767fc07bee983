package io.lanceidx.core.group;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Works out an {@link Operand} for a batch of rows, on primitive arrays. */
final class OperandBatch {
  /** The results, as the bits that {@link Numbers} describes. */
  final long[] bits = new long[OrdinalSource.BATCH_ROWS];

  final boolean[] nulls = new boolean[OrdinalSource.BATCH_ROWS];

  /** False if no row of the batch is flagged as NULL. */
  boolean anyNull;

  private final Operand operand;

  /** One array for the right side at each depth of the tree. */
  private final List<long[]> spare = new ArrayList<>();

  private Map<Column, NumberReader> columns = Map.of();
  private int[] offsets = {};
  private int count;

  OperandBatch(Operand operand) {
    this.operand = operand;
  }

  void evaluate(Map<Column, NumberReader> columns, int[] offsets, int count) {
    this.columns = columns;
    this.offsets = offsets;
    this.count = count;
    if (anyNull) {
      Arrays.fill(nulls, false);
      anyNull = false;
    }
    evaluate(operand, bits, 0);
  }

  /**
   * All parts share the NULL flags. As in Spark, a part can't fail on a row that an earlier one has
   * made NULL.
   */
  private void evaluate(Operand part, long[] into, int depth) {
    if (part instanceof Operand.Stored stored) {
      anyNull |= requireNonNull(columns.get(stored.column())).gather(offsets, count, into, nulls);
    } else if (part instanceof Operand.Constant constant) {
      Arrays.fill(into, 0, count, Numbers.toBits(constant.value()));
    } else if (part instanceof Operand.Widened widened) {
      evaluate(widened.narrow(), into, depth);
      if (widened.type().isFloating() && !widened.narrow().type().isFloating()) {
        for (int i = 0; i < count; i++) {
          into[i] = Double.doubleToLongBits((double) into[i]);
        }
      }
    } else {
      evaluate((Operand.Arithmetic) part, into, depth);
    }
  }

  private void evaluate(Operand.Arithmetic part, long[] left, int depth) {
    if (spare.size() == depth) {
      spare.add(new long[OrdinalSource.BATCH_ROWS]);
    }
    long[] right = spare.get(depth);
    boolean divisorFirst = part.sign() == Operand.Arithmetic.Sign.DIVIDE;
    evaluate(divisorFirst ? part.right() : part.left(), divisorFirst ? right : left, depth + 1);
    evaluate(divisorFirst ? part.left() : part.right(), divisorFirst ? left : right, depth + 1);
    if (part.type().isFloating()) {
      combineFloats(part, left, right);
    } else {
      combineIntegers(part, left, right);
    }
  }

  /**
   * Adding, subtracting or multiplying two floats as doubles, and rounding the result to a float,
   * gives the same result as float arithmetic.
   */
  private void combineFloats(Operand.Arithmetic part, long[] left, long[] right) {
    Operand.Arithmetic.Sign sign = part.sign();
    boolean single = part.type() == ColumnType.Scalar.FLOAT;
    for (int i = 0; i < count; i++) {
      double a = Double.longBitsToDouble(left[i]);
      double b = Double.longBitsToDouble(right[i]);
      double result =
          switch (sign) {
            case PLUS -> a + b;
            case MINUS -> a - b;
            case TIMES -> a * b;
            case DIVIDE -> a / b;
          };
      left[i] =
          sign == Operand.Arithmetic.Sign.DIVIDE && b == 0
              ? askSpark(part, left[i], right[i], i)
              : Double.doubleToLongBits(single ? (float) result : result);
    }
  }

  private void combineIntegers(Operand.Arithmetic part, long[] left, long[] right) {
    boolean times = part.sign() == Operand.Arithmetic.Sign.TIMES;
    boolean minus = part.sign() == Operand.Arithmetic.Sign.MINUS;
    boolean ints = part.type() == ColumnType.Scalar.INT;
    for (int i = 0; i < count; i++) {
      long a = left[i];
      long b = right[i];
      long result = times ? a * b : minus ? a - b : a + b;
      boolean overflows;
      if (ints) {
        overflows = result != (int) result;
      } else {
        overflows =
            times
                ? Math.multiplyHigh(a, b) != result >> 63
                : ((a ^ result) & (minus ? a ^ b : b ^ result)) < 0;
      }
      left[i] = overflows ? askSpark(part, a, b, i) : result;
    }
  }

  private long askSpark(Operand.Arithmetic part, long left, long right, int row) {
    Value result =
        nulls[row]
            ? Value.ofNull()
            : part.exceptional()
                .apply(Numbers.fromBits(left, part.type()), Numbers.fromBits(right, part.type()));
    nulls[row] = result.isNull();
    anyNull |= result.isNull();
    return result.isNull() ? 0 : Numbers.toBits(result);
  }
}
