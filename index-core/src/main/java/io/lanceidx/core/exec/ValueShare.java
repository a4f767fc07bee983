package io.lanceidx.core.exec;

import io.lanceidx.core.value.Hashes;
import io.lanceidx.core.value.Value;
import java.util.Optional;

/**
 * The values whose hashes lie in a range, the end excluded. A distinct count takes one at a time.
 */
record ValueShare(long start, long end) {
  private static final long HASHES = 1L << Integer.SIZE;

  static final ValueShare ALL = new ValueShare(0, HASHES);

  boolean holds(Value value) {
    if (end - start == HASHES) {
      return true;
    }
    long hash = (value.normalized().hashCode() * Hashes.MIX) >>> Integer.SIZE;
    return hash >= start && hash < end;
  }

  boolean isFirst() {
    return start == 0;
  }

  boolean canShrink() {
    return end - start > 1;
  }

  /** Its first three quarters, or so. */
  ValueShare shrunk() {
    return new ValueShare(start, start + 3 * (end - start) / 4);
  }

  /** The one of the same size after it, if there are values left. */
  Optional<ValueShare> next() {
    return end == HASHES
        ? Optional.empty()
        : Optional.of(new ValueShare(end, Math.min(HASHES, 2 * end - start)));
  }
}
