package io.lanceidx.core.decoded;

import io.lanceidx.core.value.Numbers;

/** The values of one fragment's rows, as the bits that {@link Numbers} describes. */
public interface NumberReader {
  /**
   * Those at the first {@code count} offsets, which never descend. It sets the flag of each NULL,
   * whose bits are undefined, and clears none.
   *
   * @return false if it has set no flag
   */
  boolean gather(int[] offsets, int count, long[] bits, boolean[] nulls);

  /** Only offsets below this have values; more would not fit in memory. */
  int end();

  /** Whether it is known that all rows have a value. */
  default boolean isNeverNull() {
    return false;
  }
}
