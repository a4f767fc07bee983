package io.lanceidx.dev.bench;

import io.lanceidx.dev.TextTable;
import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.engine.Engine;
import io.lanceidx.dev.engine.Execution;
import io.lanceidx.dev.report.Measurement;
import io.lanceidx.dev.report.Run;
import io.lanceidx.dev.workload.Query;
import io.lanceidx.dev.workload.Table;
import io.lanceidx.dev.workload.Workload;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One contender's turn at some of a workload's queries, meant for a fresh JVM. */
record Trial(
    Contender contender,
    Workload workload,
    List<Query> queries,
    Map<String, String> settings,
    Duration warmUp,
    int leastRuns)
    implements ChildJvm.Job<Run> {
  @Override
  public Run call() throws IOException, SQLException {
    try (Engine engine = contender.start(settings)) {
      long start = System.nanoTime();
      for (Table table : workload.tables()) {
        engine.open(table);
      }
      double openMillis = Execution.millisSince(start);
      List<Measurement> measurements = measure(engine);
      return new Run(contender, openMillis, liveHeap(), peakResident(), measurements);
    }
  }

  /** All queries warm up before any is timed: they share most of the code that the JIT compiles. */
  private List<Measurement> measure(Engine engine) throws SQLException {
    List<QueryTimer> timers = new ArrayList<>();
    System.err.print("  first runs:");
    for (Query query : queries) {
      QueryTimer timer = new QueryTimer(engine, query, workload.sink());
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
      Measurement measured = timer.measure(warmUp, leastRuns, route);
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
