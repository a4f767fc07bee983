package io.lanceidx.dev.report;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * One contender's figures for one query.
 *
 * @param query the query's label
 * @param warm the medians of the timed runs
 * @param tasks the Spark tasks of the first run
 * @param answers the sorted rows of each SQL text that ran
 */
public record Measurement(
    String query,
    Time first,
    Time warm,
    long tasks,
    String route,
    Map<String, List<String>> answers)
    implements Serializable {
  /** A query's time, and the part of it that planning took. */
  public record Time(double millis, double planMillis) implements Serializable {}

  public Measurement {
    answers = Map.copyOf(answers);
  }
}
