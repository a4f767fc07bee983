package io.lanceidx.core.query;

import io.lanceidx.core.value.ColumnType;
import java.io.Serializable;

/**
 * A part of a {@link Operand.Computed computed operand}, on the bits that {@link Numbers}
 * describes. A decimal is its unscaled value.
 */
public sealed interface Term extends Serializable {
  enum Sign {
    PLUS,
    MINUS,
    TIMES,
    DIVIDE
  }

  /** One of the operand's inputs. */
  record Input(int position) implements Term {}

  record Constant(long bits) implements Term {}

  record Null() implements Term {}

  /**
   * Arithmetic on whole numbers. A quotient is rounded half away from zero. A divisor of zero is
   * unusual, and so is a result beyond plus or minus {@code greatest}.
   */
  record Whole(Sign sign, Term left, Term right, long greatest) implements Term {}

  /** Arithmetic on floats or doubles. A divisor of zero is unusual. */
  record Real(Sign sign, Term left, Term right, ColumnType type) implements Term {}

  /** A whole number as a double. */
  record ToDouble(Term whole) implements Term {}

  /** 1 or 0. Both sides have the type. */
  record Comparison(Operator operator, Term left, Term right, ColumnType type) implements Term {}

  /** As {@code IF}: a condition that is NULL counts as false. */
  record Choice(Term condition, Term then, Term otherwise) implements Term {}

  /** As {@code COALESCE}. */
  record Fallback(Term first, Term second) implements Term {}
}
