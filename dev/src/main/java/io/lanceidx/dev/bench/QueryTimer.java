package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.engine.Answer;
import io.lanceidx.dev.engine.Engine;
import io.lanceidx.dev.engine.Execution;
import io.lanceidx.dev.report.Measurement;
import io.lanceidx.dev.report.Measurement.Time;
import io.lanceidx.dev.workload.Query;
import io.lanceidx.dev.workload.Workload.Sink;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Times one query by the rule that holds for every engine: a first run; then warm-up runs until a
 * budget is spent; then whole cycles of the constants, at least one, until half that budget is
 * spent. So every engine's median is over the same constants in the same shares.
 */
final class QueryTimer {
  private final Engine engine;
  private final Query query;
  private final Sink sink;
  private final Map<String, Answer> answers = new HashMap<>();
  private final Time first;
  private final long tasks;
  private int runs;

  /** Makes the first run. */
  QueryTimer(Engine engine, Query query, Sink sink) throws SQLException {
    this.engine = engine;
    this.query = query;
    this.sink = sink;
    long tasksBefore = engine.tasks();
    this.first = runOnce();
    this.tasks = engine.tasks() - tasksBefore;
  }

  Query query() {
    return query;
  }

  Time first() {
    return first;
  }

  void warmUp(Duration budget) throws SQLException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < budget.toNanos()) {
      runOnce();
    }
  }

  Measurement measure(Duration budget, int leastRuns, String route) throws SQLException {
    List<Time> times = new ArrayList<>();
    long start = System.nanoTime();
    do {
      times.add(runOnce());
    } while (times.size() < leastRuns
        || times.size() % query.variants().size() != 0
        || System.nanoTime() - start < budget.toNanos() / 2);

    if (sink == Sink.NOOP) {
      for (String sql : query.variants()) {
        String checksum = "SELECT COUNT(*), SUM(hash(*)) FROM (" + sql + ")";
        remember(checksum, engine.collect(checksum));
      }
    }
    Time warm = new Time(median(times, Time::millis), median(times, Time::planMillis));
    return new Measurement(query.label(), first, warm, tasks, route, answers);
  }

  private Time runOnce() throws SQLException {
    String sql = query.sql(runs++);
    Execution execution = sink == Sink.NOOP ? engine.drain(sql) : engine.collect(sql);
    remember(sql, execution);
    return new Time(execution.millis(), execution.planMillis());
  }

  private void remember(String sql, Execution execution) {
    Answer answer = execution.answer();
    Answer earlier = answers.putIfAbsent(sql, answer);
    if (earlier != null && earlier.differenceFrom(answer).isPresent()) {
      throw new DevException("The answer changed between runs of " + sql);
    }
  }

  private static double median(List<Time> times, ToDoubleFunction<Time> part) {
    double[] sorted = times.stream().mapToDouble(part).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
