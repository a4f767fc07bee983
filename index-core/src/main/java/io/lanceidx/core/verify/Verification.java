package io.lanceidx.core.verify;

import io.lanceidx.core.rows.IndexedFragments;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import java.util.Set;

/** How far a query checks an index before it trusts it. Each verdict is cached. */
public enum Verification {
  /**
   * That it lists each row once, if it is small, is read whole anyway, or belongs to a table whose
   * history shows risk.
   */
  AUTO,
  /** That it lists each row once, whatever its size. */
  ALWAYS,
  /** That it lists each row under its stored value. This reads the column. */
  VALUES,
  NEVER;

  public static final long SMALL_INDEX_BYTES = 128 << 20;

  /**
   * The fragments in which the index is found wrong.
   *
   * @param share how much of the index the query reads, from 0 to 1
   */
  public Set<Fragment> staleFragments(IndexedFragments on, double share) {
    IndexBinding binding = on.binding();
    boolean atRisk = binding.risk() != IndexBinding.Risk.NONE_SEEN;
    // A label list may list a row any number of times, so only the column can show it wrong.
    if (this == VALUES
        || (binding.risk() == IndexBinding.Risk.MAY_HOLD_OLD_VALUES && this != NEVER)
        || (atRisk && !binding.kind().holdsValues())) {
      return ValueCheck.staleFragments(on);
    }
    boolean worthIt =
        on.index().bytes() < SMALL_INDEX_BYTES
            || share >= 1
            || atRisk
            || binding.rowIds() == IndexBinding.RowIds.REMAPPED;
    return binding.kind().holdsValues() && (this == ALWAYS || (this == AUTO && worthIt))
        ? ListingCheck.staleFragments(on)
        : Set.of();
  }
}
