package io.lanceidx.core.cost;

import java.time.Duration;

/**
 * Scans that each fit the driver, with the steps above them.
 *
 * @param reading what it takes to get their columns
 * @param likelyRows a guess at how many rows come out
 */
public record SmallWork(Estimate reading, double likelyRows) {
  public static final SmallWork NONE = new SmallWork(Estimate.NONE, 0);

  public SmallWork plus(SmallWork other) {
    return new SmallWork(reading.plus(other.reading), likelyRows + other.likelyRows);
  }

  /** After a step that makes this many rows of each. */
  public SmallWork times(int copies) {
    return new SmallWork(reading, likelyRows * copies);
  }

  /** Whether one thread does the scans in turn in less time than a shuffle would add. */
  public boolean fitsOneTask() {
    return reading.warmNanos() + likelyRows * Rates.MERGE_PER_ROW <= Rates.SHUFFLE
        && reading.coldNanos() <= TaskCosts.MOST_EXPECTED_DRIVER_NANOS;
  }

  /**
   * How long the driver keeps a query that can be cancelled by its job group or a tag, of which
   * Spark tells only a job. Work that is expected to take no time gets longer, for the classes that
   * it may load.
   */
  public Duration timeWhileCancellable() {
    return Duration.ofMillis(reading.coldNanos() < Rates.AGGREGATING_JOB ? 1000 : 200);
  }

  /** Whether the driver, which generates no loop for it, aggregates the rows faster than a job. */
  public boolean aggregatesOnDriver() {
    return likelyRows * Rates.DRIVER_GROUP_PER_ROW <= Rates.AGGREGATING_JOB;
  }
}
