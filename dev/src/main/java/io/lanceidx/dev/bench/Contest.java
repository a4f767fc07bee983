package io.lanceidx.dev.bench;

import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.report.Agreement;
import io.lanceidx.dev.report.Results;
import io.lanceidx.dev.report.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Gives contenders their turns, one fresh JVM after another. A peer's run is kept beside the
 * corpus, and stands in when a later contest under the same conditions leaves that peer out.
 *
 * @param name the table's name
 */
record Contest(
    String name, List<Suite> suites, String heap, Map<String, String> settings, Options options) {
  /** Runs the contenders, and fails as soon as two answers differ. */
  Results hold(Set<Contender> contenders) throws IOException, InterruptedException {
    List<Run> runs = new ArrayList<>();
    for (Contender absent : Contender.values()) {
      if (!contenders.contains(absent) && absent.isPeer() && Files.exists(kept(absent))) {
        System.err.println(absent.title() + ": using its last run");
        runs.add(ObjectFile.read(kept(absent), Run.class));
      }
    }
    int turn = 0;
    for (Contender contender : contenders) {
      System.err.printf("[%d/%d] %s%n", ++turn, contenders.size(), contender.title());
      Run run = run(contender);
      runs.add(run);
      if (contender.isPeer()) {
        Files.createDirectories(kept(contender).getParent());
        ObjectFile.write(kept(contender), run);
      }
      Agreement.check(new Results(runs));
    }
    return new Results(runs);
  }

  /** The conditions, as a sentence for the report. */
  String conditions() {
    return String.format(
        Locale.ROOT,
        "Times in ms. local[2], a heap of %s, a warm-up of %.1f s a query%s. Java %s, %s %s, %d cores.",
        heap,
        options.warmUp().toMillis() / 1e3,
        settings.isEmpty() ? "" : ", " + settings,
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors());
  }

  private Run run(Contender contender) throws IOException, InterruptedException {
    List<String> jvmOptions = new ArrayList<>(List.of("-Xmx" + heap));
    jvmOptions.addAll(options.jvmOptions());
    ChildJvm jvm =
        new ChildJvm(
            contender.title(),
            ClassPaths.of(contender),
            jvmOptions,
            contender == Contender.LANCE_SPARK ? ChildJvm.TWO_LANCE_THREADS : Map.of());
    return jvm.call(
        new Trial(contender, suitesOf(contender), settings, options.warmUp()), Run.class);
  }

  private List<Suite> suitesOf(Contender contender) {
    return suites.stream().filter(suite -> suite.contenders().contains(contender)).toList();
  }

  /** The connector's own settings mean nothing to a peer, so they don't tell its runs apart. */
  private Path kept(Contender peer) {
    Map<String, String> felt = new TreeMap<>(settings);
    felt.keySet().removeIf(key -> key.startsWith("spark.lance_idx."));
    List<List<Query>> queries = suitesOf(peer).stream().map(Suite::queries).toList();
    int conditions =
        Objects.hash(heap, felt, options.jvmOptions(), options.warmUp(), queries.toString());
    return options
        .corpus()
        .resolve("runs")
        .resolve(name + "-" + peer.key() + "-" + Integer.toHexString(conditions));
  }
}
