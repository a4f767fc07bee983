package io.lanceidx.core.query;

import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.io.Serializable;

/**
 * An aggregate that Spark defines and the reader starts, such as a variance or a percentile. The
 * reader hands each group's values to a state, whose bytes are the partial result. Rows on which an
 * argument is NULL are left out.
 */
public interface Sketch extends Serializable {
  State newState();

  /** One group's progress. */
  interface State {
    /**
     * Takes the {@link Numbers bits} of some rows, which each count so many times. The arguments of
     * a row lie side by side. It may keep or change the array.
     */
    void addAll(long[] bits, long times);

    /** Takes one value of its only argument, which that many rows hold. */
    default void add(Value value, long rows) {
      addAll(new long[] {Numbers.toBits(value)}, rows);
    }

    long heapBytes();

    byte[] toBytes();
  }
}
