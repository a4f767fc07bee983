package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Launcher;
import io.lanceidx.dev.bench.Suite.Sink;
import io.lanceidx.dev.corpus.Flights;
import io.lanceidx.dev.corpus.Recipe;
import io.lanceidx.dev.corpus.Recipes;
import io.lanceidx.dev.corpus.Twins;
import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.report.Agreement;
import io.lanceidx.dev.report.Chart;
import io.lanceidx.dev.report.Measurement;
import io.lanceidx.dev.report.Results;
import io.lanceidx.dev.report.Tables;
import io.lanceidx.dev.report.Targets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The command dev/bench. Progress goes to standard error, the report to standard output. */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Launcher.run(() -> run(List.of(arguments)));
  }

  private static void run(List<String> arguments) throws IOException, InterruptedException {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.print(Options.USAGE);
      return;
    }
    Options options = Options.parse(arguments);
    List<String> words = options.words();
    if (words.size() == 2 && words.get(0).equals("scale")) {
      scale(Options.choose(words.get(1), Scenario.Name.values(), Scenario.Name::key), options);
    } else if (words.size() <= 1 && !words.contains("scale")) {
      corpus(Options.rows(words.isEmpty() ? "50M" : words.get(0)), options);
    } else {
      throw new DevException(Options.USAGE);
    }
  }

  private static void corpus(long rows, Options options) throws IOException, InterruptedException {
    Recipe recipe = Recipes.corpus(rows);
    Twins table = Generation.ensure(recipe, options.corpus());
    Suite ten = Suites.ten(table);
    Suite rowReads = Suites.rows(table);
    List<Suite> suites = new ArrayList<>(List.of(ten, rowReads));
    if (Files.isRegularFile(options.flights())) {
      suites.add(Suites.flights(Flights.unpack(options.flights(), options.corpus())));
    } else {
      System.err.println("Skipping the flights queries: there is no " + options.flights());
    }
    String heap = options.heap().orElse(Options.DEFAULT_HEAP);
    Contest contest = new Contest(recipe.name(), suites, heap, options.settings(), options);
    Results results = contest.hold(options.only().isEmpty() ? ten.contenders() : options.only());

    String title = String.format(Locale.ROOT, "Ten aggregates on %,d rows", rows);
    List<String> sections = new ArrayList<>();
    for (Suite suite : suites) {
      if (!results.covering(suite.labels()).isEmpty()) {
        sections.add("## " + suite.title() + ", warm\n");
        sections.add(Tables.times(results, suite.labels(), Measurement::warm));
      }
    }
    sections.add("## " + ten.title() + ", first run\n");
    sections.add(Tables.times(results, ten.labels(), Measurement::first));
    sections.add("## Targets, set for 50M rows\n");
    sections.add(Targets.table(results, ten.labels(), rowReads.labels()));
    report(title, contest, results, sections);
    save(options.out().resolve(recipe.name() + ".svg"), Chart.svg(title, results, ten.labels()));
  }

  private static void scale(Scenario.Name name, Options options)
      throws IOException, InterruptedException {
    Set<Contender> able = EnumSet.complementOf(EnumSet.of(Contender.FLOOR));
    if (!able.containsAll(options.only())) {
      throw new DevException("Spark's floor takes no part in the scale scenarios.");
    }
    Scenario scenario = Scenario.named(name);
    Twins table = Generation.ensure(scenario.recipe(), options.corpus());
    Suite suite = new Suite(scenario.title(), table, Sink.COLLECT, able, scenario.queries());
    Map<String, String> settings = new TreeMap<>(scenario.settings());
    settings.putAll(options.settings());
    String heap = options.heap().orElse(scenario.heap());
    Contest contest =
        new Contest(scenario.recipe().name(), List.of(suite), heap, settings, options);
    Results results =
        contest.hold(
            options.only().isEmpty()
                ? EnumSet.of(Contender.LANCE_IDX, Contender.PARQUET)
                : options.only());
    report(scenario.title(), contest, results, List.of(Tables.details(results, suite.labels())));
  }

  private static void report(String title, Contest contest, Results results, List<String> sections)
      throws IOException {
    String report =
        String.join(
            "\n",
            "# " + title + "\n",
            contest.conditions() + " " + Agreement.check(results) + "\n",
            String.join("\n", sections),
            "## Processes\n",
            Tables.processes(results));
    System.out.println("\n" + report);
    save(contest.options().out().resolve(contest.name() + ".md"), report);
  }

  private static void save(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    System.err.println("Wrote " + file);
  }
}
