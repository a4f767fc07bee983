package io.lanceidx.core.group;

import io.lanceidx.core.query.Operand;

/** Something that is worked out of an operand for each group, inside the kernel. It skips NULLs. */
public record Fold(Kind kind, Operand operand) {
  public enum Kind {
    COUNT,
    /** Exact for integers and decimals, however large it gets. */
    SUM,
    MIN,
    MAX
  }
}
