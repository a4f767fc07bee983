package io.lanceidx.core.exec;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.value.Hashes;

/**
 * Tells which groups may have more than one row, from a few bits a row. It is a Bloom filter of the
 * keys that were seen, and one of those that were seen again. So it may take a single row's key for
 * a repeated one, but never the reverse.
 */
final class RepeatedKeys {
  /** Each filter gets 16 bits a row, which lets about one single key in 50 through. */
  private static final int ROWS_PER_WORD = 4;

  /** A word of the keys seen, and beside it the same word of those seen again. */
  private final long[] words;

  RepeatedKeys(long rows, MemoryBudget memory) {
    long pairs = Math.min(rows / ROWS_PER_WORD + 1, memory.mostScratchBytes() / (2 * Long.BYTES));
    this.words = new long[2 * (int) Math.min(pairs, 1 << 29)];
  }

  /** Takes a combination whose first {@code keyCount} keys are a group's. */
  void add(ValueCountCursor combination, int keyCount) {
    long hash = hashOf(combination, keyCount);
    int at = placeOf(hash);
    long bits = bitsOf(hash);
    if (combination.rows() > 1 || (words[at] & bits) == bits) {
      words[at + 1] |= bits;
    }
    words[at] |= bits;
  }

  boolean mayHold(ValueCountCursor combination, int keyCount) {
    long hash = hashOf(combination, keyCount);
    return (~words[placeOf(hash) + 1] & bitsOf(hash)) == 0;
  }

  private static long hashOf(ValueCountCursor combination, int keyCount) {
    long hash = 0;
    for (int key = 0; key < keyCount; key++) {
      hash = (hash + combination.key(key).hashCode()) * Hashes.MIX;
    }
    return hash;
  }

  private int placeOf(long hash) {
    return 2 * (int) (((hash >>> Integer.SIZE) * (words.length / 2)) >>> Integer.SIZE);
  }

  private static long bitsOf(long hash) {
    return 1L << (hash >>> 20) | 1L << (hash >>> 26);
  }
}
