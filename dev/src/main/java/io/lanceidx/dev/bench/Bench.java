package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.Launcher;
import io.lanceidx.dev.report.Agreement;
import io.lanceidx.dev.report.Chart;
import io.lanceidx.dev.report.Report;
import io.lanceidx.dev.report.Results;
import io.lanceidx.dev.tables.Flights;
import io.lanceidx.dev.workload.WorkloadReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command dev/bench. Progress goes to standard error, the reports to standard output. */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Launcher.run(() -> run(List.of(arguments)));
  }

  private static void run(List<String> arguments) throws IOException, InterruptedException {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      List<String> names = new WorkloadReader(Folders.workloads(), Folders.corpus()).names();
      System.out.println(Options.USAGE + "\nWorkloads: " + String.join(", ", names));
      return;
    }
    Options options = Options.parse(arguments);
    List<Results> all = new ArrayList<>();
    for (Contest contest : contests(options)) {
      Results results = contest.hold();
      all.add(results);
      String report = Report.markdown(results);
      System.out.println("\n" + report);
      save(options.out().resolve(contest.name() + ".md"), report);
      save(options.out().resolve("benchmark.svg"), Chart.svg(all));
    }
    for (Results results : all) {
      if (!results.failed().isEmpty() || !Agreement.differences(results).isEmpty()) {
        throw new DevException("A contender failed, or answers differ, in: " + results.title());
      }
    }
  }

  /** Reads every workload before any runs, so that a mistake in the last shows at once. */
  private static List<Contest> contests(Options options) throws IOException {
    WorkloadReader reader = new WorkloadReader(Folders.workloads(), options.corpus());
    List<Contest> contests = new ArrayList<>();
    for (Options.Choice choice : options.workloads()) {
      String name = choice.workload();
      if (reader.needsFlights(name)) {
        if (!Files.isRegularFile(options.flights())) {
          System.err.println("Skipping " + name + ": there is no " + options.flights());
          continue;
        }
        Flights.unpack(options.flights(), Folders.flightsIn(options.corpus()));
      }
      contests.add(Contest.of(choice, reader.read(name, options.rows()), options));
    }
    return contests;
  }

  private static void save(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    System.err.println("Wrote " + file);
  }
}
