package io.lanceidx.core.cost;

import java.time.Duration;

/**
 * Scans that each fit the driver, with the steps above them.
 *
 * @param reading what it takes to get their columns
 * @param likelyRows a guess at how many rows come out
 * @param stepNanos what the driver spends on the steps
 * @param jobNanos what Spark would spend on them besides: on generating their code, and on a job
 *     for each shuffle or broadcast
 */
public record SmallWork(Estimate reading, double likelyRows, double stepNanos, double jobNanos) {
  public static final SmallWork NONE = new SmallWork(Estimate.NONE, 0);

  public SmallWork(Estimate reading, double likelyRows) {
    this(reading, likelyRows, likelyRows * Rates.DRIVER_STEP_PER_ROW, 0);
  }

  /**
   * The scans of one query mostly share their columns, so only the dearest counts as a first read.
   */
  public SmallWork plus(SmallWork other) {
    Estimate both = reading.plus(other.reading);
    return new SmallWork(
        new Estimate(
            Math.max(reading.coldNanos(), other.reading.coldNanos()),
            both.warmNanos(),
            both.cachedBytes()),
        likelyRows + other.likelyRows,
        stepNanos + other.stepNanos,
        jobNanos + other.jobNanos);
  }

  /** After a step that makes this many rows of each. */
  public SmallWork times(int copies) {
    return new SmallWork(reading, likelyRows * copies, stepNanos, jobNanos);
  }

  /** After working out this many values for each row. */
  public SmallWork mapped(int values) {
    return then(likelyRows, likelyRows * values * Rates.DRIVER_STEP_PER_VALUE, 0);
  }

  public SmallWork sorted() {
    return then(
        likelyRows,
        likelyRows * Math.log(likelyRows + 1) * Rates.DRIVER_STEP_PER_VALUE * 2,
        Rates.STAGE);
  }

  public SmallWork aggregated(int keys, int functions) {
    return then(
        keys == 0 ? 1 : likelyRows,
        likelyRows
            * (Rates.DRIVER_STEP_PER_ROW * (1 + functions) + keys * Rates.DRIVER_STEP_PER_VALUE),
        Rates.STAGE);
  }

  /** With keys, each row of the larger side is taken to have one match. */
  public SmallWork joined(SmallWork other, int keys) {
    double rows =
        keys == 0 ? likelyRows * other.likelyRows : Math.max(likelyRows, other.likelyRows);
    return plus(other)
        .then(
            rows, (likelyRows + other.likelyRows + rows) * Rates.DRIVER_STEP_PER_ROW, Rates.STAGE);
  }

  private SmallWork then(double rows, double nanos, double saved) {
    return new SmallWork(reading, rows, stepNanos + nanos, jobNanos + saved);
  }

  /** Whether one thread does the scans in turn in less time than a shuffle would add. */
  public boolean fitsOneTask() {
    return reading.warmNanos() + likelyRows * Rates.MERGE_PER_ROW <= Rates.SHUFFLE
        && reading.coldNanos() <= TaskCosts.MOST_EXPECTED_DRIVER_NANOS;
  }

  /**
   * Whether the driver, which has one thread and generates no code, is done before jobs would be.
   * Those would have to read as well.
   */
  public boolean beatsJobs() {
    return reading.warmNanos() / 2 + stepNanos <= Rates.SHUFFLE + jobNanos;
  }

  /**
   * How long the driver keeps a query that can be cancelled by its job group or a tag, of which
   * Spark tells only a job. Work that is expected to take no time gets longer, for the classes that
   * it may load.
   */
  public Duration timeWhileCancellable() {
    return Duration.ofMillis(reading.coldNanos() < Rates.AGGREGATING_JOB ? 1000 : 200);
  }
}
