package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.workload.WorkloadReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The command line of dev/bench.
 *
 * @param only the chosen contenders; none means each workload's own choice
 * @param queries the names of the chosen queries; none means all
 * @param runs the least number of timed runs of a query
 */
record Options(
    List<Choice> workloads,
    OptionalLong rows,
    Set<Contender> only,
    List<String> queries,
    Optional<String> heap,
    Map<String, String> settings,
    List<String> jvmOptions,
    Duration warmUp,
    int runs,
    boolean oneShot,
    Path corpus,
    Path flights,
    Path out) {
  static final String USAGE =
      """
      dev/bench [WORKLOAD[@HEAP]...] [ROWS] [FLAGS]

        WORKLOAD           A folder of dev/workloads (corpus). With @1g, it runs in that heap.
        ROWS               Another size for the generated tables, such as 5M or 500k.
                           For tpch and tpcds, the scale factor.
        --only A,B         Of lance-idx, partial, off, parquet, spark-cached, comet, lance-spark, beside
                           (lance-spark with our jar), duckdb, duckdb-loaded and floor.
        --queries A,B      Only the queries of these names.
        --heap SIZE        Each JVM's heap (8g, unless the workload names one).
        --warm-up SECONDS  Each query's warm-up (2). It is then timed for half as long.
        --runs COUNT       The least number of timed runs (3), rounded up to use each constant alike.
        --one-shot         Runs each query once, in a JVM of its own, and times its tables' opening too.
        --conf KEY=VALUE   A setting for every Spark contender. May be repeated.
        --jvm OPTION       An option for every contender's JVM, such as a profiler. May be repeated.
        --corpus FOLDER    Where tables are kept ($LANCE_IDX_CORPUS, or dev/target/corpus).
        --flights ZIP      The flights table (../shared/flights.zip, beside the repository).
        --out FOLDER       Where the reports and the chart go (dev/target/bench).
      """;

  private static final String HEAP = "[1-9]\\d*[mMgG]";

  /** A workload that the user named, and the heap given for it alone. */
  record Choice(String workload, Optional<String> heap) {}

  static Options parse(List<String> arguments) {
    List<Choice> workloads = new ArrayList<>();
    OptionalLong rows = OptionalLong.empty();
    List<String> queries = new ArrayList<>();
    int runs = 3;
    boolean oneShot = false;
    Set<Contender> only = new TreeSet<>();
    Optional<String> heap = Optional.empty();
    Map<String, String> settings = new TreeMap<>();
    List<String> jvmOptions = new ArrayList<>();
    Duration warmUp = Duration.ofSeconds(2);
    Path corpus = Folders.corpus();
    Path flights = Folders.dev().resolve("../../shared/flights.zip").normalize();
    Path out = Folders.target().resolve("bench");

    Deque<String> rest = new ArrayDeque<>(arguments);
    while (!rest.isEmpty()) {
      String word = rest.pop();
      switch (word) {
        case "--only" ->
            Arrays.stream(value(word, rest, ".+", "lance-idx,parquet").split(",", -1))
                .forEach(key -> only.add(Contender.named(key)));
        case "--queries" -> queries.addAll(List.of(value(word, rest, "[^-].*", "2,7").split(",")));
        case "--runs" -> runs = Integer.parseInt(value(word, rest, "[1-9]\\d{0,5}", "3"));
        case "--one-shot" -> oneShot = true;
        case "--heap" -> heap = Optional.of(value(word, rest, HEAP, "1g"));
        case "--conf" -> {
          String[] setting = value(word, rest, "[^=]+=.*", "KEY=VALUE").split("=", 2);
          settings.put(setting[0], setting[1]);
        }
        case "--jvm" -> jvmOptions.add(value(word, rest, "-.+", "-Xlog:gc"));
        case "--warm-up" -> {
          double seconds = Double.parseDouble(value(word, rest, "\\d{1,5}(\\.\\d+)?", "2.5"));
          warmUp = Duration.ofMillis(Math.round(seconds * 1_000));
        }
        case "--corpus" -> corpus = path(word, rest);
        case "--flights" -> flights = path(word, rest);
        case "--out" -> out = path(word, rest);

        default -> {
          if (word.matches("\\d.*")) {
            rows = OptionalLong.of(WorkloadReader.rowCount(word));
          } else if (word.matches("\\w[\\w-]*(@" + HEAP + ")?")) {
            String[] parts = word.split("@", 2);
            workloads.add(new Choice(parts[0], Arrays.stream(parts).skip(1).findFirst()));
          } else {
            throw new DevException("Unknown argument " + word + ".\n\n" + USAGE);
          }
        }
      }
    }
    if (workloads.isEmpty()) {
      workloads.add(new Choice("corpus", Optional.empty()));
    }
    return new Options(
        workloads,
        rows,
        only,
        queries,
        heap,
        settings,
        jvmOptions,
        warmUp,
        runs,
        oneShot,
        corpus,
        flights,
        out);
  }

  private static Path path(String flag, Deque<String> rest) {
    return Path.of(value(flag, rest, "[^-].*", "some/path")).toAbsolutePath().normalize();
  }

  private static String value(String flag, Deque<String> rest, String pattern, String example) {
    if (rest.isEmpty() || !rest.getFirst().matches(pattern)) {
      throw new DevException(flag + " needs a value like " + example + ".");
    }
    return rest.pop();
  }
}
