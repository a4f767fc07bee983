package io.lanceidx.dev.bench;

import io.lanceidx.dev.TextTable;
import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.engine.Engine;
import io.lanceidx.dev.engine.Execution;
import io.lanceidx.dev.report.Measurement;
import io.lanceidx.dev.report.Run;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One contender's turn at its suites, meant for a fresh JVM. */
record Trial(Contender contender, List<Suite> suites, Map<String, String> settings, Duration warmUp)
    implements ChildJvm.Job<Run> {
  @Override
  public Run call() throws IOException, SQLException {
    List<Measurement> measurements = new ArrayList<>();
    List<Double> openMillis = new ArrayList<>();
    try (Engine engine = contender.start(settings)) {
      for (Suite suite : suites) {
        long start = System.nanoTime();
        engine.open(suite.table());
        openMillis.add(Execution.millisSince(start));
        measurements.addAll(measure(engine, suite));
      }
      return new Run(
          contender, Instant.now(), openMillis.get(0), liveHeap(), peakResident(), measurements);
    }
  }

  /** All queries warm up before any is timed: they share most of the code that the JIT compiles. */
  private List<Measurement> measure(Engine engine, Suite suite) throws SQLException {
    List<QueryTimer> timers = new ArrayList<>();
    System.err.print("  " + suite.title() + ", first runs:");
    for (Query query : suite.queries()) {
      QueryTimer timer = new QueryTimer(engine, query, suite.sink());
      System.err.print(" " + TextTable.number(timer.first().millis()));
      timers.add(timer);
    }
    System.err.print(" ms; warming up ");
    for (QueryTimer timer : timers) {
      timer.warmUp(warmUp);
      System.err.print(".");
    }
    System.err.println();
    List<Measurement> measurements = new ArrayList<>();
    for (QueryTimer timer : timers) {
      String route = contender.isPeer() ? "" : engine.route(timer.query().sql(0));
      Measurement measured = timer.measure(warmUp, route);
      String line = measured.query() + "  " + measured.route();
      System.err.printf("  %8s ms  %s%n", TextTable.number(measured.warm().millis()), line.strip());
      measurements.add(measured);
    }
    return measurements;
  }

  private static long liveHeap() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }

  /** Native memory included. Only Linux tells. */
  private static long peakResident() throws IOException {
    Path status = Path.of("/proc/self/status");
    if (!Files.isReadable(status)) {
      return 0;
    }
    return Files.readAllLines(status).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
