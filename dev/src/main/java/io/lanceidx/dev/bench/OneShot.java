package io.lanceidx.dev.bench;

import io.lanceidx.dev.engine.Contender;
import io.lanceidx.dev.engine.Engine;
import io.lanceidx.dev.engine.Execution;
import io.lanceidx.dev.report.Measurement;
import io.lanceidx.dev.workload.Query;
import io.lanceidx.dev.workload.Table;
import io.lanceidx.dev.workload.Workload;
import java.sql.SQLException;
import java.util.Map;

/**
 * One query as a job of its own, meant for a fresh JVM. It is timed from opening its tables to its
 * last row, once the engine has answered {@code SELECT 1}.
 */
record OneShot(Contender contender, Workload workload, Query query, Map<String, String> settings)
    implements ChildJvm.Job<Measurement> {
  @Override
  public Measurement call() throws SQLException {
    try (Engine engine = contender.start(settings)) {
      engine.collect("SELECT 1");
      long start = System.nanoTime();
      for (Table table : workload.tables()) {
        if (table.isNamedIn(query)) {
          engine.open(table);
        }
      }
      Execution execution = engine.collect(query.sql(0));
      Measurement.Time time =
          new Measurement.Time(Execution.millisSince(start), execution.planMillis());
      return new Measurement(
          query.label(), time, time, 0, "", Map.of(query.sql(0), execution.answer()));
    }
  }
}
