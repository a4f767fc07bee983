package io.lanceidx.dev.report;

import io.lanceidx.dev.engine.Answer;
import java.io.Serializable;
import java.util.Map;

/**
 * One contender's figures for one query.
 *
 * @param query the query's label
 * @param warm the medians of the timed runs
 * @param tasks the Spark tasks of the first run
 * @param answers the answer of each SQL text that ran
 */
public record Measurement(
    String query, Time first, Time warm, long tasks, String route, Map<String, Answer> answers)
    implements Serializable {
  /** A query's time, and the part of it that planning took. */
  public record Time(double millis, double planMillis) implements Serializable {}

  /** Which of a query's two times is meant. */
  enum Phase {
    WARM,
    FIRST_RUN;

    String title() {
      return this == WARM ? "warm" : "first run";
    }
  }

  public Measurement {
    answers = Map.copyOf(answers);
  }

  double millis(Phase phase) {
    return (phase == Phase.WARM ? warm : first).millis();
  }
}
