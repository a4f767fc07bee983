package io.lanceidx.dev.report;

import static io.lanceidx.dev.engine.Contender.DUCKDB;
import static io.lanceidx.dev.engine.Contender.LANCE_IDX;
import static io.lanceidx.dev.engine.Contender.LANCE_SPARK;
import static io.lanceidx.dev.engine.Contender.OFF;
import static io.lanceidx.dev.engine.Contender.PARQUET;
import static io.lanceidx.dev.engine.Contender.PARTIAL;

import io.lanceidx.dev.TextTable;
import io.lanceidx.dev.engine.Contender;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Function;

/** How many times as fast as its peers lance-idx is, beside what it has to be at 50M rows. */
public final class Targets {
  private enum Over {
    MEAN,
    WORST
  }

  /** A ratio of a peer's time to ours. */
  private record Ratio(
      String title,
      Contender peer,
      List<String> queries,
      Function<Measurement, Measurement.Time> time,
      Over over) {
    OptionalDouble of(Contender ours, Results results) {
      double[] logs = new double[queries.size()];
      for (int i = 0; i < logs.length; i++) {
        var own = results.of(ours, queries.get(i)).map(time);
        var theirs = results.of(peer, queries.get(i)).map(time);
        if (own.isEmpty() || theirs.isEmpty()) {
          return OptionalDouble.empty();
        }
        logs[i] = Math.log(theirs.get().millis() / own.get().millis());
      }
      OptionalDouble log =
          over == Over.MEAN ? Arrays.stream(logs).average() : Arrays.stream(logs).min();
      return log.stream().map(Math::exp).findFirst();
    }
  }

  /** A bound of 0 is no bound. */
  private record Target(Ratio ratio, double must, double aim) {
    String verdict(double reached) {
      if (reached < must) {
        return "MISSED";
      }
      return reached >= aim ? "met" : "short of the aim";
    }
  }

  private Targets() {}

  /** The table of targets. A ratio is blank unless both of its sides were measured. */
  public static String table(Results results, List<String> ten, List<String> rowQueries) {
    TextTable table =
        new TextTable(List.of("speed-up", "must", "aim", "lance-idx", "verdict", "partial"));
    for (Target target : targets(ten, rowQueries)) {
      Ratio ratio = target.ratio();
      OptionalDouble reached = ratio.of(LANCE_IDX, results);
      table.add(
          List.of(
              ratio.title() + ", against " + ratio.peer().title(),
              times(target.must()),
              times(target.aim()),
              times(reached.orElse(0)),
              reached.isPresent() ? target.verdict(reached.getAsDouble()) : "not measured",
              times(ratio.of(PARTIAL, results).orElse(0))));
    }
    return table.toString();
  }

  private static List<Target> targets(List<String> ten, List<String> rowQueries) {
    return List.of(
        new Target(warm("warm", PARQUET, ten, Over.MEAN), 25, 50),
        new Target(warm("warm", LANCE_SPARK, ten, Over.MEAN), 25, 50),
        new Target(warm("warm", DUCKDB, ten, Over.MEAN), 2, 0),
        new Target(warm("worst of 2 to 10", DUCKDB, ten.subList(1, ten.size()), Over.WORST), 0, 1),
        new Target(new Ratio("first run", PARQUET, ten, Measurement::first, Over.MEAN), 4, 10),
        new Target(warm("worst query", PARQUET, ten, Over.WORST), 1, 0),
        new Target(warm("worst query", OFF, ten, Over.WORST), 1 / 1.1, 0),
        new Target(warm("SELECT of rows", LANCE_SPARK, rowQueries, Over.MEAN), 1, 0));
  }

  private static Ratio warm(String title, Contender peer, List<String> queries, Over over) {
    return new Ratio(title, peer, queries, Measurement::warm, over);
  }

  private static String times(double ratio) {
    return ratio == 0 ? "" : String.format(Locale.ROOT, ratio < 10 ? "%.2fx" : "%.1fx", ratio);
  }
}
