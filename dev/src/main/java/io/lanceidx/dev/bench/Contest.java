package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.report.Measurement;
import io.lanceidx.dev.report.Results;
import io.lanceidx.dev.report.Run;
import io.lanceidx.dev.workload.Query;
import io.lanceidx.dev.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives contenders their turns at one workload, one fresh JVM after another.
 *
 * @param name names the report's file
 * @param queries those of the workload's that are to run
 */
record Contest(
    String name,
    Workload workload,
    List<Query> queries,
    List<Contender> contenders,
    String heap,
    Options options) {
  /** Applies the command line to a workload, and fails if that leaves nothing to run. */
  static Contest of(Options.Choice choice, Workload workload, Options options) {
    List<Query> queries =
        workload.queries().stream()
            .filter(
                query -> options.queries().isEmpty() || options.queries().contains(query.name()))
            .toList();
    List<Contender> usual =
        workload.contenders().isEmpty()
            ? List.of(Contender.values())
            : workload.contenders().stream().map(Contender::named).toList();
    List<Contender> contenders =
        (options.only().isEmpty() ? usual : options.only())
            .stream().filter(contender -> contender.canRun(workload)).toList();
    if (queries.isEmpty() || contenders.isEmpty()) {
      throw new DevException(
          "--queries and --only leave nothing of %s to run. Its queries are %s."
              .formatted(choice.workload(), workload.queries().stream().map(Query::name).toList()));
    }
    String heap = choice.heap().or(options::heap).orElse(workload.heap());
    String name = choice.workload() + (workload.rows() == 0 ? "" : "-" + workload.rows());
    return new Contest(
        name + "-" + heap + (options.oneShot() ? "-one-shot" : ""),
        workload,
        queries,
        contenders,
        heap,
        options);
  }

  /** A contender whose JVM fails, as for lack of heap, is listed as failed and the rest go on. */
  Results hold() throws IOException, InterruptedException {
    Generation.ensure(workload.tables());
    Map<String, String> settings = new TreeMap<>(workload.settings());
    settings.putAll(options.settings());
    List<String> jvmOptions = new ArrayList<>(List.of("-Xmx" + heap));
    jvmOptions.addAll(options.jvmOptions());

    List<Run> runs = new ArrayList<>();
    List<Contender> failed = new ArrayList<>();
    for (Contender contender : contenders) {
      int turn = contenders.indexOf(contender) + 1;
      System.err.printf("%s [%d/%d] %s%n", name, turn, contenders.size(), contender.title());
      ChildJvm jvm =
          new ChildJvm(
              contender.title(),
              ClassPaths.of(contender),
              jvmOptions,
              contender == Contender.LANCE_SPARK || contender == Contender.BESIDE
                  ? ChildJvm.TWO_LANCE_THREADS
                  : Map.of());

      try {
        runs.add(
            options.oneShot()
                ? oneShots(jvm, contender, settings)
                : jvm.call(
                    new Trial(
                        contender, workload, queries, settings, options.warmUp(), options.runs()),
                    Run.class));
      } catch (DevException e) {
        System.err.println(e.getMessage());
        failed.add(contender);
      }
    }
    return new Results(title(), conditions(settings), runs, failed);
  }

  private Run oneShots(ChildJvm jvm, Contender contender, Map<String, String> settings)
      throws IOException, InterruptedException {
    List<Measurement> measurements = new ArrayList<>();
    for (Query query : queries) {
      measurements.add(
          jvm.call(new OneShot(contender, workload, query, settings), Measurement.class));
    }
    return new Run(contender, 0, 0, 0, measurements);
  }

  private String title() {
    String rows = String.format(Locale.ROOT, "; %,d rows", workload.rows());
    return workload.title()
        + (workload.rows() == 0 ? "" : rows)
        + "; "
        + heap
        + " heap"
        + (options.oneShot() ? "; each query as a job of its own" : "");
  }

  private String conditions(Map<String, String> settings) {
    return String.format(
        Locale.ROOT,
        "Times in ms. %d of %d queries, local[2], a warm-up of %.1f s a query%s."
            + " Java %s, %s %s, %d cores. Tables: %s.",
        queries.size(),
        workload.queries().size(),
        options.warmUp().toMillis() / 1e3,
        settings.isEmpty() ? "" : ", " + settings,
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors(),
        String.join(", ", workload.tables().stream().map(table -> table.lance()).toList()));
  }
}
