package io.lanceidx.core.aggregate;

import io.lanceidx.core.value.Value;

/** One aggregate's progress in one group. */
public interface PartialState {
  /** Takes {@code rows} rows on which the evaluator's input is {@code value}. */
  void add(Value value, long rows);

  /** Takes the result of the evaluator's fold over some rows, which each count so many times. */
  default void addFolded(Value result, long times) {
    add(result, times);
  }

  /** About how much heap the values that it holds take. 0 for a state of a fixed size. */
  default long heapBytes() {
    return 0;
  }

  /** The aggregate over the rows taken. */
  Value result();
}
