package io.lanceidx.core.group;

import io.lanceidx.core.query.Operand;

/**
 * A count, sum, least or greatest value of an operand, which the kernel keeps for each group as the
 * rows pass. It skips NULLs.
 */
public record Fold(Kind kind, Operand operand) {
  public enum Kind {
    COUNT,
    /** Exact for integers and decimals, however large it gets. */
    SUM,
    MIN,
    MAX,
    /** All values, for a sketch. */
    VALUES
  }
}
