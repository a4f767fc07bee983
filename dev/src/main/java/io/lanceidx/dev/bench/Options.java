package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.engine.Contender;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The command line of dev/bench.
 *
 * @param words the arguments that are no flags
 * @param only the chosen contenders; none means the benchmark's own choice
 */
record Options(
    List<String> words,
    Set<Contender> only,
    Optional<String> heap,
    Map<String, String> settings,
    List<String> jvmOptions,
    Duration warmUp,
    Path corpus,
    Path flights,
    Path out) {
  static final String DEFAULT_HEAP = "8g";
  static final String USAGE =
      """
      dev/bench [ROWS] [FLAGS]        The main benchmark. ROWS is 50M by default; also 5M, 500k.
      dev/bench scale NAME [FLAGS]    One scenario, against Spark on Parquet:
          fragments   10,000 small fragments: planning time, tasks and query time
          nulls       a null profile of 200 indexed columns
          distinct    a distinct count of 10M values, with a 1 GB heap and a 64 MB cache

        --only A,B         Of lance-idx, partial, off, parquet, lance-spark, duckdb and floor.
                           Peers left out show their last run with the same flags, if any.
        --heap SIZE        Each JVM's heap (8g).
        --conf KEY=VALUE   A setting for every Spark contender. May be repeated.
        --jvm OPTION       An option for every contender's JVM, such as a profiler. May be repeated.
        --warm-up SECONDS  Each query's warm-up (2). It is then timed for half as long.
        --corpus FOLDER    Where tables are kept ($LANCE_IDX_CORPUS, or dev/target/corpus).
        --flights ZIP      The flights table (../shared/flights.zip, beside the repository).
        --out FOLDER       Where the report and the chart go (dev/target/bench).
      """;

  private static final Pattern ROWS = Pattern.compile("([1-9]\\d{0,8})([km]?)");

  static Options parse(List<String> arguments) {
    List<String> words = new ArrayList<>();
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
                .forEach(key -> only.add(choose(key, Contender.values(), Contender::key)));
        case "--heap" -> heap = Optional.of(value(word, rest, "[1-9]\\d*[mMgG]", "1g"));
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
          if (word.startsWith("-")) {
            throw new DevException("Unknown flag " + word + ".\n\n" + USAGE);
          }
          words.add(word);
        }
      }
    }
    return new Options(words, only, heap, settings, jvmOptions, warmUp, corpus, flights, out);
  }

  /** A count such as 50M, 500k or 1200. */
  static long rows(String text) {
    Matcher matcher = ROWS.matcher(text.toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      throw new DevException("'" + text + "' is no number of rows. Write it like 50M or 500k.");
    }
    long unit =
        switch (matcher.group(2)) {
          case "m" -> 1_000_000;
          case "k" -> 1_000;
          default -> 1;
        };
    return Long.parseLong(matcher.group(1)) * unit;
  }

  static <T> T choose(String key, T[] choices, Function<T, String> keyOf) {
    List<String> keys = Arrays.stream(choices).map(keyOf).toList();
    if (!keys.contains(key)) {
      throw new DevException("'" + key + "' is none of " + String.join(", ", keys) + ".");
    }
    return choices[keys.indexOf(key)];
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
