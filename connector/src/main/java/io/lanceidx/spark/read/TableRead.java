package io.lanceidx.spark.read;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.exec.Census;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.plan.PushdownMode;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.FilterSimplifier;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.spark.convert.TableColumns;
import io.lanceidx.spark.options.ReadOptions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.jspecify.annotations.Nullable;

/**
 * One query's view of one table.
 *
 * @param filters conjuncts that the optimizer rule has already moved into the table
 * @param joined present below a join
 */
public record TableRead(
    Engine engine,
    Snapshot snapshot,
    TableColumns columns,
    ReadOptions options,
    List<Filter> filters,
    @Nullable JoinedRows joined) {

  /** For a scan that the optimizer rule does not see. */
  public ScanBuilder newScanBuilder() {
    return newScanBuilder(null);
  }

  ScanBuilder newScanBuilder(@Nullable Outcome<AggregatePushdown> decided) {
    return snapshot.unmerged().isEmpty()
        ? new LanceScanBuilder(this, decided)
        : MemWalScan.builder(this);
  }

  /** Why the optimizer rule must leave all work on this table to Spark, if it must. */
  public Optional<String> whyNothingIsPushed() {
    if (!snapshot.unmerged().isEmpty()) {
      return Optional.of(MemWalScan.NOTE);
    }
    return options.pushdown() == PushdownMode.OFF
        ? Optional.of(PushdownMode.OFF_NOTE)
        : Optional.empty();
  }

  public Planner planner() {
    return new Planner(engine, snapshot, options.planOptions(), this::mostRows);
  }

  /** Of all rows of the table. */
  public Census census() {
    return new Census(engine, snapshot, options.planOptions());
  }

  /**
   * A bound on the rows that its scan selects. Below a join it counts them, if that costs little.
   */
  public long mostRows() {
    return mostRows(Double.POSITIVE_INFINITY);
  }

  /** The same for a choice that can save no more than this, and so is worth no longer count. */
  public long mostRows(double nanosAtStake) {
    return Math.min(
        snapshot.liveRows(), joined == null ? Long.MAX_VALUE : joined.mostRows(nanosAtStake));
  }

  /**
   * Whether the driver may do small work itself. Users' own code in a filter runs in tasks, as it
   * expects to.
   */
  public boolean allowsDriver(@Nullable Filter filter) {
    return options.pushdown() == PushdownMode.AUTO
        && options.answersOnDriver()
        && (filter == null || !filter.runsUsersCode());
  }

  /** The filters already in the table and the given conjuncts, as one filter. Null if none. */
  public @Nullable Filter filterWith(List<Filter> conjuncts) {
    return FilterSimplifier.where(Stream.concat(filters.stream(), conjuncts.stream()).toList())
        .orElse(null);
  }
}
