package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberBatches;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.query.Truth;

/** Answers IS NULL from a column's NULLs alone. */
final class NullSelection extends NumberSelection {
  private final boolean wantsNulls;

  NullSelection(Truth wanted, NumberSource nulls) {
    super(nulls);
    this.wantsNulls = wanted == Truth.TRUE;
  }

  @Override
  boolean keepsAllNumbers() {
    return !wantsNulls;
  }

  @Override
  int keep(NumberBatches batch) {
    int kept = 0;
    for (int i = 0; i < batch.count; i++) {
      batch.offsets[kept] = batch.offsets[i];
      kept += batch.nulls[i] == wantsNulls ? 1 : 0;
    }
    return kept;
  }
}
