package io.lanceidx.core.group;

import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.Value;

/** What one {@link Fold} has for each group of a table. */
sealed interface FoldState permits FoldTotals, FoldValues {
  static FoldState of(Fold fold) {
    return fold.kind() == Fold.Kind.VALUES
        ? new FoldValues(fold.operand() instanceof Operand.Pair ? 2 : 1)
        : new FoldTotals(fold);
  }

  /** {@code groups} has each row's group number, which is below {@code capacity}. */
  void add(OperandBatch values, int[] groups, int count, int capacity);

  /** The result for a group of {@code rows} rows. */
  Value of(int group, long rows);
}
