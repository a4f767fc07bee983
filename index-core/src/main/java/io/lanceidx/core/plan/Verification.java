package io.lanceidx.core.plan;

import io.lanceidx.core.cost.CheckDepth;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.IndexFacts;
import io.lanceidx.core.cost.ValueNeed;
import io.lanceidx.core.table.IndexBinding;

/** The user's policy on checking indexes: the values of {@code verify_indexes}. */
public enum Verification {
  /** That each row is listed once, where that is cheap or the table's history shows a risk. */
  AUTO,
  /** That each row is listed once, whatever the index's size. */
  ALWAYS,
  /** That each row is listed under its stored value. */
  VALUES,
  NEVER;

  /** For the fragments for which the index is proven. */
  CheckDepth depthFor(IndexFacts index, ValueNeed need) {
    IndexBinding binding = index.binding();
    boolean atRisk = binding.risk() == IndexBinding.Risk.MAY_BE_STALE;
    if (!binding.kind().holdsValues()) {
      // A label list may list a row any number of times, so only the column can show it wrong.
      return this == VALUES ? CheckDepth.VALUES : CheckDepth.NONE;
    }
    boolean calledFor = atRisk || binding.rowIds() == IndexBinding.RowIds.REMAPPED;
    boolean cheap = CostModel.isAlwaysChecked(index.bytes()) || need != ValueNeed.FEW_KEYS;
    return switch (this) {
      case AUTO -> calledFor || cheap ? CheckDepth.LISTING : CheckDepth.NONE;
      case ALWAYS -> CheckDepth.LISTING;
      case VALUES -> CheckDepth.VALUES;
      case NEVER -> CheckDepth.NONE;
    };
  }
}
