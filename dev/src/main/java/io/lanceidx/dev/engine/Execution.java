package io.lanceidx.dev.engine;

import java.util.List;

/**
 * One run of a query.
 *
 * @param rows each value as text, NULL as {@code NULL}
 * @param millis from the SQL text to the last row
 * @param planMillis the part of that up to the physical plan, or 0 where it can't be told
 */
public record Execution(List<List<String>> rows, double millis, double planMillis) {
  public Execution {
    rows = List.copyOf(rows);
  }

  public static double millisSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e6;
  }

  public Answer answer() {
    return new Answer(rows);
  }
}
