package io.lanceidx.core.cost;

import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexKind;

/**
 * What the footers and keys of an index segment tell the planner.
 *
 * @param bytes the size of its main file
 * @param keys at least as many as it has
 * @param keyBytes about how much heap one key takes
 * @param probedShare about what share of it the query's filters read, from 0 to 1
 */
public record IndexFacts(
    IndexBinding binding, long bytes, long keys, long keyBytes, double probedShare) {
  /** Whether a pass over it can take one fragment at a time. Otherwise it jumps from row to row. */
  boolean isDense() {
    return binding.kind() == IndexKind.BITMAP
        && CostModel.isNarrow(keys)
        && binding.rowIds() != IndexBinding.RowIds.STABLE;
  }

  long rows() {
    return binding.rows();
  }

  long decodedBytes() {
    long ordinalBytes = keys <= 0xff ? 1 : keys <= 0xffff ? 2 : 4;
    return rows() * ordinalBytes + keys * (keyBytes + 2L * Long.BYTES);
  }
}
