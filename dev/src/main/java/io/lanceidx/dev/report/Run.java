package io.lanceidx.dev.report;

import io.lanceidx.dev.engine.Contender;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * All that one contender's JVM measured.
 *
 * @param openMillis the time to make the first table a view, which no query's time includes
 * @param heapBytes the heap in use at the end, after a collection
 * @param peakResidentBytes the most memory that the process held, or 0 where it can't be told
 */
public record Run(
    Contender contender,
    Instant ended,
    double openMillis,
    long heapBytes,
    long peakResidentBytes,
    List<Measurement> measurements)
    implements Serializable {
  public Run {
    measurements = List.copyOf(measurements);
  }

  public Optional<Measurement> of(String query) {
    return measurements.stream().filter(measured -> measured.query().equals(query)).findFirst();
  }
}
