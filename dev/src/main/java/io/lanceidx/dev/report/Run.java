package io.lanceidx.dev.report;

import io.lanceidx.dev.engine.Answer;
import io.lanceidx.dev.engine.Contender;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that one contender's JVM measured.
 *
 * @param openMillis the time to open or load the tables, which no query's time includes
 * @param heapBytes the heap in use at the end, after a collection
 * @param peakResidentBytes the most memory that the process held, or 0 where it can't be told
 */
public record Run(
    Contender contender,
    double openMillis,
    long heapBytes,
    long peakResidentBytes,
    List<Measurement> measurements)
    implements Serializable {
  public Run {
    measurements = List.copyOf(measurements);
  }

  Measurement of(String query) {
    return measurements.stream()
        .filter(measured -> measured.query().equals(query))
        .findFirst()
        .orElseThrow();
  }

  double geometricMean(Measurement.Phase phase) {
    return Math.exp(
        measurements.stream()
            .mapToDouble(measured -> Math.log(measured.millis(phase)))
            .average()
            .orElseThrow());
  }

  /** The answer of each SQL text that ran. */
  Map<String, Answer> answers() {
    Map<String, Answer> answers = new TreeMap<>();
    measurements.forEach(measured -> answers.putAll(measured.answers()));
    return answers;
  }
}
