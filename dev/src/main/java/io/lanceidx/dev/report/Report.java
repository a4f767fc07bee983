package io.lanceidx.dev.report;

import static io.lanceidx.dev.TextTable.number;

import io.lanceidx.dev.TextTable;
import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.report.Measurement.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** One workload's figures as Markdown. */
public final class Report {
  private Report() {}

  public static String markdown(Results results) {
    List<String> parts = new ArrayList<>();
    parts.add("# " + results.title() + "\n");
    parts.add(results.conditions() + "\n");
    parts.add(Agreement.verdict(results) + "\n");
    results.failed().forEach(contender -> parts.add("**" + contender.title() + " FAILED.**\n"));
    if (!results.runs().isEmpty()) {
      for (Phase phase : Phase.values()) {
        parts.add(times(results, phase));
      }
      results
          .of(Contender.LANCE_IDX)
          .ifPresent(ours -> parts.add(losses(results, ours, Contender.PARQUET, Contender.OFF)));
      results
          .of(Contender.BESIDE)
          .ifPresent(ours -> parts.add(losses(results, ours, Contender.LANCE_SPARK)));
      results.of(Contender.LANCE_IDX).ifPresent(ours -> parts.add(routes(ours)));
      parts.add(processes(results));
    }
    return String.join("\n", parts);
  }

  /** Each query's time for each contender, their geometric means, and those over lance-idx's. */
  private static String times(Results results, Phase phase) {
    TextTable table = new TextTable(row(phase.title(), results, run -> run.contender().title()));
    for (Measurement listed : results.runs().get(0).measurements()) {
      String query = listed.query();
      table.add(row(query, results, run -> number(run.of(query).millis(phase))));
    }
    table.add(row("geometric mean", results, run -> number(run.geometricMean(phase))));
    results
        .of(Contender.LANCE_IDX)
        .map(ours -> ours.geometricMean(phase))
        .map(
            ours ->
                row("lance-idx's speed-up", results, run -> ratio(run.geometricMean(phase) / ours)))
        .ifPresent(table::add);
    return table.toString();
  }

  /** Every query on which one of our contenders took longer than a rival. */
  private static String losses(Results results, Run ours, Contender... rivals) {
    StringBuilder text =
        new StringBuilder("## Where " + ours.contender().title() + " is slower\n\n");
    for (Contender rival : rivals) {
      for (Phase phase : Phase.values()) {
        String queries =
            results.of(rival).map(run -> slower(ours, run, phase)).orElse(" not measured");
        text.append("- Than %s (%s):%s\n".formatted(rival.title(), phase.title(), queries));
      }
    }
    return text.toString();
  }

  private static String slower(Run ours, Run rival, Phase phase) {
    StringBuilder text = new StringBuilder();
    for (Measurement measured : ours.measurements()) {
      double ratio = measured.millis(phase) / rival.of(measured.query()).millis(phase);
      if (ratio > 1) {
        text.append("\n  - " + measured.query() + " takes " + ratio(ratio) + " as long");
      }
    }
    return text.isEmpty() ? " none" : text.toString();
  }

  private static String routes(Run ours) {
    TextTable table =
        new TextTable(List.of("query", "planning, first", "planning, warm", "tasks", "route"));
    for (Measurement measured : ours.measurements()) {
      table.add(
          List.of(
              measured.query(),
              known(measured.first().planMillis()),
              known(measured.warm().planMillis()),
              Long.toString(measured.tasks()),
              measured.route()));
    }
    return "## Routes of lance-idx\n\n" + table;
  }

  /** What each JVM took to open or load its tables, and the memory that it held. */
  private static String processes(Results results) {
    TextTable table = new TextTable(row("process", results, run -> run.contender().title()));
    table.add(row("open tables, ms", results, run -> number(run.openMillis())));
    table.add(row("live heap, MB", results, run -> number(run.heapBytes() / 0x1p20)));
    table.add(row("peak resident, MB", results, run -> known(run.peakResidentBytes() / 0x1p20)));
    return "## Processes\n\n" + table;
  }

  private static String ratio(double ratio) {
    return String.format(Locale.ROOT, ratio < 10 ? "%.2fx" : "%.1fx", ratio);
  }

  private static String known(double value) {
    return value == 0 ? "" : number(value);
  }

  private static List<String> row(String first, Results results, Function<Run, String> cell) {
    return Stream.concat(Stream.of(first), results.runs().stream().map(cell)).toList();
  }
}
