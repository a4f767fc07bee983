package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberBatches;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.query.KeyBits;
import io.lanceidx.core.query.Truth;

/** Answers a test against a join's {@link KeyBits}, on a column of whole numbers. */
final class KeyBitsSelection extends NumberSelection {
  private final KeyBits keys;
  private final int flip;

  KeyBitsSelection(KeyBits keys, Truth wanted, NumberSource column) {
    super(column);
    this.keys = keys;
    this.flip = wanted == Truth.TRUE ? 0 : 1;
  }

  @Override
  public double likelyShare() {
    return flip == 0 ? keys.density() : 1;
  }

  @Override
  int keep(NumberBatches batch) {
    int kept = 0;
    for (int i = 0; i < batch.count; i++) {
      batch.offsets[kept] = batch.offsets[i];
      kept += batch.nulls[i] ? 0 : keys.matchOf(batch.bits[i]) ^ flip;
    }
    return kept;
  }
}
