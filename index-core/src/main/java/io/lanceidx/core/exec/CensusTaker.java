package io.lanceidx.core.exec;

import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.core.table.Column;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * Takes the censuses of one query, within one budget of time. A census only ever makes a plan
 * better, so one that costs too much or fails is left out. If a failure matters, the query meets it
 * again when it runs.
 */
public final class CensusTaker {
  /** A column of some rows. */
  public record KeyColumn(Census rows, Column column) {}

  private final JoinCosts costs;
  private long nanosLeft = JoinCosts.COUNTING_BUDGET.toNanos();

  public CensusTaker(JoinCosts costs) {
    this.costs = costs;
  }

  /** Whether the census is taken now. */
  public boolean take(Census rows) {
    return rows.isTaken()
        || attempt(
                check -> {
                  if (costs.affords(rows.cost(List.of()), 0)) {
                    rows.take(check);
                  }
                  return Optional.of(rows).filter(Census::isTaken);
                })
            .isPresent();
  }

  /** The same, only if that takes less time than a better plan could save. */
  public void takeIfCheaperThan(double nanosAtStake, Census rows) {
    if (JoinCosts.paysToCount(rows.mostRows(), nanosAtStake)) {
      take(rows);
    }
  }

  /**
   * The keys of all the columns, whose censuses are taken. They have one type, or are all whole
   * numbers.
   */
  public Optional<JoinKeys> keysOf(List<KeyColumn> columns) {
    long rows = columns.stream().mapToLong(key -> key.rows().mostRows()).sum();
    return attempt(
        check -> {
          if (!columns.stream()
              .allMatch(key -> costs.affords(key.rows().cost(List.of(key.column())), rows))) {
            return Optional.empty();
          }
          JoinKeys.Builder keys = new JoinKeys.Builder(columns.get(0).column().type());
          columns.forEach(key -> key.rows().collect(key.column(), keys, check));
          return Optional.of(keys.build());
        });
  }

  private synchronized <T> Optional<T> attempt(Function<Runnable, Optional<T>> work) {
    long deadline = System.nanoTime() + nanosLeft;
    Runnable check =
        () -> {
          if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
            throw new CancellationException();
          }
        };
    try {
      check.run();
      return work.apply(check);
    } catch (Exception leftToTheQuery) { // Scala throws checked ones undeclared.
      LoggerFactory.getLogger(CensusTaker.class)
          .debug("A table's rows are not counted.", leftToTheQuery);
      return Optional.empty();
    } finally {
      nanosLeft = deadline - System.nanoTime();
    }
  }
}
