package io.lanceidx.core.group;

import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.query.Term;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Works out a {@link Term} for a batch of rows. Both branches of a choice are worked out for all
 * rows, so nothing here throws: it flags the row as unusual.
 */
final class TermKernel {
  /** Flags are set and never cleared here. The result for such a row has no meaning. */
  final boolean[] unusual = new boolean[OrdinalSource.BATCH_ROWS];

  final NumberBatch result;
  private final List<NumberBatch> inputs;

  /** Each takes the number of rows. Operands come before their operators. */
  private final List<IntConsumer> steps = new ArrayList<>();

  TermKernel(Term term, List<NumberBatch> inputs) {
    this.inputs = inputs;
    this.result = compile(term);
  }

  void run(int count) {
    steps.forEach(step -> step.accept(count));
  }

  private NumberBatch compile(Term term) {
    if (term instanceof Term.Input input) {
      return inputs.get(input.position());
    }
    NumberBatch out = new NumberBatch();
    if (term instanceof Term.Constant constant) {
      Arrays.fill(out.bits, constant.bits());
    } else if (term instanceof Term.Null) {
      Arrays.fill(out.nulls, true);
      out.anyNull = true;
    } else if (term instanceof Term.Whole whole) {
      NumberBatch left = compile(whole.left());
      NumberBatch right = compile(whole.right());
      steps.add(
          whole.sign() == Term.Sign.DIVIDE
              ? count -> divide(whole, left, right, out, count)
              : count -> combine(whole, left, right, out, count));
    } else if (term instanceof Term.Real real) {
      NumberBatch left = compile(real.left());
      NumberBatch right = compile(real.right());
      steps.add(count -> combine(real, left, right, out, count));
    } else if (term instanceof Term.Comparison comparison) {
      NumberBatch left = compile(comparison.left());
      NumberBatch right = compile(comparison.right());
      steps.add(count -> compare(comparison, left, right, out, count));
    } else if (term instanceof Term.ToDouble cast) {
      NumberBatch whole = compile(cast.whole());
      steps.add(count -> toDoubles(whole, out, count));
    } else if (term instanceof Term.Choice choice) {
      NumberBatch condition = compile(choice.condition());
      NumberBatch then = compile(choice.then());
      NumberBatch otherwise = compile(choice.otherwise());
      steps.add(count -> choose(condition, 0, then, otherwise, out, count));
    } else {
      NumberBatch first = compile(((Term.Fallback) term).first());
      NumberBatch second = compile(((Term.Fallback) term).second());
      steps.add(count -> choose(first, 1, first, second, out, count));
    }
    return out;
  }

  private void combine(
      Term.Whole term, NumberBatch left, NumberBatch right, NumberBatch out, int count) {
    out.takeNulls(left, right, count);
    boolean times = term.sign() == Term.Sign.TIMES;
    boolean minus = term.sign() == Term.Sign.MINUS;
    long greatest = term.greatest();
    for (int i = 0; i < count; i++) {
      long a = left.bits[i];
      long b = right.bits[i];
      long result = times ? a * b : minus ? a - b : a + b;
      boolean overflows =
          times
              ? Math.multiplyHigh(a, b) != result >> 63
              : ((a ^ result) & (minus ? a ^ b : b ^ result)) < 0;
      if (overflows || result > greatest || result < -greatest) {
        unusual[i] |= !out.nulls[i];
      }
      out.bits[i] = result;
    }
  }

  /**
   * Adding, subtracting or multiplying two floats as doubles, and rounding the result to a float,
   * gives the same result as float arithmetic.
   */
  private void combine(
      Term.Real term, NumberBatch left, NumberBatch right, NumberBatch out, int count) {
    out.takeNulls(left, right, count);
    Term.Sign sign = term.sign();
    boolean single = term.type() == ColumnType.Scalar.FLOAT;
    for (int i = 0; i < count; i++) {
      double a = Double.longBitsToDouble(left.bits[i]);
      double b = Double.longBitsToDouble(right.bits[i]);
      double result =
          switch (sign) {
            case PLUS -> a + b;
            case MINUS -> a - b;
            case TIMES -> a * b;
            case DIVIDE -> a / b;
          };
      if (sign == Term.Sign.DIVIDE && b == 0) {
        unusual[i] |= !out.nulls[i];
      }
      out.bits[i] = Double.doubleToLongBits(single ? (float) result : result);
    }
  }

  private void divide(
      Term.Whole term, NumberBatch left, NumberBatch right, NumberBatch out, int count) {
    out.takeNulls(left, right, count);
    for (int i = 0; i < count; i++) {
      long dividend = Math.abs(left.bits[i]);
      long divisor = Math.abs(right.bits[i]);
      long quotient = divisor <= 0 ? -1 : dividend / divisor;
      long rest = dividend - quotient * divisor;
      quotient += rest >= divisor - rest ? 1 : 0;
      if (dividend < 0 || divisor <= 0 || quotient > term.greatest()) {
        unusual[i] |= !out.nulls[i];
      }
      out.bits[i] = (left.bits[i] ^ right.bits[i]) < 0 ? -quotient : quotient;
    }
  }

  private static void compare(
      Term.Comparison term, NumberBatch left, NumberBatch right, NumberBatch out, int count) {
    out.takeNulls(left, right, count);
    long[] byOrder =
        IntStream.of(-1, 0, 1).mapToLong(order -> term.operator().holds(order) ? 1 : 0).toArray();
    boolean floating = term.type().isFloating();
    for (int i = 0; i < count; i++) {
      long a = floating ? Numbers.rank(left.bits[i]) : left.bits[i];
      long b = floating ? Numbers.rank(right.bits[i]) : right.bits[i];
      out.bits[i] = byOrder[(a > b ? 1 : 0) + (a >= b ? 1 : 0)];
    }
  }

  private static void toDoubles(NumberBatch whole, NumberBatch out, int count) {
    out.takeNulls(whole, whole, count);
    for (int i = 0; i < count; i++) {
      out.bits[i] = Double.doubleToLongBits((double) whole.bits[i]);
    }
  }

  /** Takes {@code then} where the condition is not NULL, and it or {@code always} is not 0. */
  private static void choose(
      NumberBatch condition,
      long always,
      NumberBatch then,
      NumberBatch otherwise,
      NumberBatch out,
      int count) {
    out.anyNull = then.anyNull || otherwise.anyNull;
    for (int i = 0; i < count; i++) {
      boolean holds = !condition.nulls[i] && (condition.bits[i] | always) != 0;
      out.bits[i] = holds ? then.bits[i] : otherwise.bits[i];
      out.nulls[i] = holds ? then.nulls[i] : otherwise.nulls[i];
    }
  }
}
