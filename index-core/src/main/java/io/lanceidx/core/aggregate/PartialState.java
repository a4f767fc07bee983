package io.lanceidx.core.aggregate;

import io.lanceidx.core.value.Value;

/** One aggregate's progress in one group. */
public interface PartialState {
  /** Takes {@code rows} rows on which the evaluator's input is {@code value}. */
  void add(Value value, long rows);

  /** The aggregate over the rows taken. */
  Value result();
}
