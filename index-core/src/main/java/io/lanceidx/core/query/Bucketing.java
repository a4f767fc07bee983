package io.lanceidx.core.query;

import io.lanceidx.core.value.Value;
import java.io.Serializable;

/**
 * A monotonic function of a number or a time, such as the day of a timestamp or {@code floor(score
 * * 10)}. If two values give the same result, so do all values between them. A reader therefore
 * finds the ends of each bucket once, and then only compares.
 */
public interface Bucketing extends Serializable {
  /** May throw. */
  Value apply(Value value);

  /**
   * The key of a bucket's rows, such as the month of a day; also of NULL. Several buckets may share
   * one. May throw.
   */
  Value keyOf(Value bucket);

  /**
   * The range around a non-NULL value in which the function is monotonic. A time zone's clock
   * change ends such a range.
   */
  Bounds steadyAround(Value value);
}
