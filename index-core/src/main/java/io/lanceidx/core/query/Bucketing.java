package io.lanceidx.core.query;

import io.lanceidx.core.value.Value;
import java.io.Serializable;

/**
 * A function of a number or a time that never turns back, such as the day of a timestamp or {@code
 * floor(score * 10)}. Two values with one result have it for all values between them, so a reader
 * finds the ends of each bucket once and then only compares.
 */
public interface Bucketing extends Serializable {
  /** May throw. */
  Value apply(Value value);

  /**
   * The stretch around a value, not NULL, in which the function does not turn back. A clock change
   * ends one.
   */
  Bounds steadyAround(Value value);
}
