package io.lanceidx.dev.report;

import static io.lanceidx.dev.TextTable.number;

import io.lanceidx.dev.TextTable;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The figures as Markdown. */
public final class Tables {
  private Tables() {}

  /** One time of each query and contender, in milliseconds, and their geometric means. */
  public static String times(
      Results results, List<String> queries, Function<Measurement, Measurement.Time> time) {
    List<Run> runs = results.covering(queries);
    TextTable table = new TextTable(row("query", runs, run -> run.contender().title()));
    for (String query : queries) {
      table.add(row(query, runs, run -> number(time.apply(run.of(query).orElseThrow()).millis())));
    }
    table.add(row("geometric mean", runs, run -> number(Means.geometric(run, queries, time))));
    return table.toString();
  }

  /** Each query's planning time, tasks and route beside its time. */
  public static String details(Results results, List<String> queries) {
    TextTable table =
        new TextTable(
            List.of(
                "query", "contender", "first", "planning", "warm", "planning", "tasks", "route"));
    for (String query : queries) {
      for (Run run : results.covering(queries)) {
        Measurement measured = run.of(query).orElseThrow();
        table.add(
            List.of(
                query,
                run.contender().title(),
                number(measured.first().millis()),
                known(measured.first().planMillis()),
                number(measured.warm().millis()),
                known(measured.warm().planMillis()),
                Long.toString(measured.tasks()),
                measured.route()));
      }
    }
    return table.toString();
  }

  /** What each JVM took to open its table, and the memory that it held. */
  public static String processes(Results results) {
    TextTable table =
        new TextTable(
            List.of(
                "contender", "open table, ms", "live heap, MB", "peak resident, MB", "measured"));
    for (Run run : results.runs()) {
      table.add(
          List.of(
              run.contender().title(),
              number(run.openMillis()),
              number(run.heapBytes() / 0x1p20),
              known(run.peakResidentBytes() / 0x1p20),
              run.ended().truncatedTo(ChronoUnit.SECONDS).toString()));
    }
    return table.toString();
  }

  private static String known(double value) {
    return value == 0 ? "" : number(value);
  }

  private static List<String> row(String first, List<Run> runs, Function<Run, String> cell) {
    return Stream.concat(Stream.of(first), runs.stream().map(cell)).toList();
  }
}
