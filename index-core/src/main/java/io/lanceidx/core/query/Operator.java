package io.lanceidx.core.query;

import java.util.Arrays;
import java.util.Optional;

/** A comparison. {@code <>} is NOT of {@link #EQUAL}. */
public enum Operator {
  EQUAL("="),
  NULL_SAFE_EQUAL("<=>"),
  LESS("<"),
  LESS_OR_EQUAL("<="),
  GREATER(">"),
  GREATER_OR_EQUAL(">=");

  private final String symbol;

  Operator(String symbol) {
    this.symbol = symbol;
  }

  /** The operator that SQL writes this way, if there is one. */
  public static Optional<Operator> of(String symbol) {
    return Arrays.stream(values()).filter(each -> each.symbol.equals(symbol)).findFirst();
  }

  public String symbol() {
    return symbol;
  }

  /** Whether it holds for two values that compare as {@code order}: below, at or above zero. */
  public boolean holds(int order) {
    return switch (this) {
      case EQUAL, NULL_SAFE_EQUAL -> order == 0;
      case LESS -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case GREATER -> order > 0;
      case GREATER_OR_EQUAL -> order >= 0;
    };
  }

  /** The operator that says the same with its operands swapped. */
  public Operator mirrored() {
    return switch (this) {
      case EQUAL, NULL_SAFE_EQUAL -> this;
      case LESS -> GREATER;
      case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
      case GREATER -> LESS;
      case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
    };
  }
}
