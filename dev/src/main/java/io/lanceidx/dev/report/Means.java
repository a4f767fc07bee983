package io.lanceidx.dev.report;

import java.util.List;
import java.util.function.Function;

/** Averages over queries. */
final class Means {
  private Means() {}

  /** The geometric mean of one time of each query. The run must have measured them all. */
  static double geometric(
      Run run, List<String> queries, Function<Measurement, Measurement.Time> time) {
    return Math.exp(
        queries.stream()
            .mapToDouble(query -> Math.log(time.apply(run.of(query).orElseThrow()).millis()))
            .average()
            .orElseThrow());
  }
}
