package io.lanceidx.core.query;

import java.io.Serializable;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Optional;

/**
 * The classes of a {@link Dimension} whose keys are whole numbers that lie close together, in an
 * array by key.
 */
@SuppressWarnings("ArrayRecordComponent")
record KeyClasses(long least, int[] classes) implements Serializable {
  private static final int MOST_PLACES_PER_KEY = 64;
  private static final int MOST_PLACES = 1 << 21;

  /** {@code classOfKey} is by the key's number, from 1. */
  static Optional<KeyClasses> of(long[] keys, int[] classOfKey) {
    LongSummaryStatistics range = Arrays.stream(keys).summaryStatistics();
    long span = range.getMax() - range.getMin(); // Negative if it overflows.
    if (keys.length == 0
        || span < 0
        || span >= Math.min(MOST_PLACES, (long) MOST_PLACES_PER_KEY * keys.length)) {
      return Optional.empty();
    }
    int[] classes = new int[(int) span + 1];
    for (int key = 0; key < keys.length; key++) {
      classes[(int) (keys[key] - range.getMin())] = classOfKey[key + 1];
    }
    return Optional.of(new KeyClasses(range.getMin(), classes));
  }

  int classOf(long key) {
    return Long.compareUnsigned(key - least, classes.length) < 0 ? classes[(int) (key - least)] : 0;
  }
}
