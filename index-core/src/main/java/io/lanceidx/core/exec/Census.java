package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.FilterSimplifier;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.task.ReadContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * The rows of a table that some conjuncts select, found on the calling thread while a query is
 * planned. They are found when they are first needed, and only among the rows of the last census
 * that this one was narrowed from. It belongs to one query.
 */
public final class Census {
  private final Engine engine;
  private final Snapshot snapshot;
  private final Planner planner;

  /** The rows that passed the conjuncts before these, by fragment. Null for all live rows. */
  private @Nullable Map<Fragment, ImmutableRoaringBitmap> rows;

  private List<Filter> untested;

  public Census(Engine engine, Snapshot snapshot, PlanOptions options) {
    this(engine, snapshot, new Planner(engine, snapshot, options), null, List.of());
  }

  private Census(
      Engine engine,
      Snapshot snapshot,
      Planner planner,
      @Nullable Map<Fragment, ImmutableRoaringBitmap> rows,
      List<Filter> untested) {
    this.engine = engine;
    this.snapshot = snapshot;
    this.planner = planner;
    this.rows = rows;
    this.untested = untested;
  }

  /** Reads nothing yet. */
  public synchronized Census where(List<Filter> conjuncts) {
    return new Census(
        engine,
        snapshot,
        planner,
        rows,
        Stream.concat(untested.stream(), conjuncts.stream()).toList());
  }

  public synchronized boolean isTaken() {
    return untested.isEmpty();
  }

  /** The number of its rows once it is taken, and a bound until then. */
  public synchronized long mostRows() {
    return rows == null
        ? snapshot.liveRows()
        : rows.values().stream().mapToLong(ImmutableRoaringBitmap::getLongCardinality).sum();
  }

  /** What it takes to find the rows, and to read these columns of them. */
  public synchronized Estimate cost(List<Column> keys) {
    Estimate work = planner.plan(filter(), keys).work();
    double share = (double) mostRows() / (double) Math.max(1, snapshot.liveRows());
    return new Estimate(work.coldNanos(), work.warmNanos() * share, work.cachedBytes());
  }

  /** Finds the rows. */
  synchronized void take(Runnable checkCancelled) {
    Filter filter = filter();
    if (filter != null) {
      Map<Fragment, ImmutableRoaringBitmap> passed = new HashMap<>();
      forEachGroup(
          filter,
          List.of(),
          checkCancelled,
          (group, selected) -> {
            IntStream.range(0, selected.size())
                .filter(slot -> !selected.get(slot).isEmpty())
                .forEach(slot -> passed.put(selected.fragment(slot), selected.get(slot)));
          });
      rows = passed;
      untested = List.of();
    }
  }

  /** Hands over the column's values on the rows. */
  synchronized void collect(Column key, JoinKeys.Builder keys, Runnable checkCancelled) {
    take(checkCancelled);
    forEachGroup(
        null,
        List.of(key),
        checkCancelled,
        (group, selected) -> keys.add(group.source(key), selected));
  }

  private @Nullable Filter filter() {
    return FilterSimplifier.where(untested).orElse(null);
  }

  private void forEachGroup(
      @Nullable Filter filter,
      List<Column> keys,
      Runnable checkCancelled,
      BiConsumer<FragmentGroup, FragmentMasks> visitor) {
    Map<Fragment, ImmutableRoaringBitmap> known = rows;

    try (ReadContext context = new ReadContext(engine, snapshot.table(), checkCancelled)) {
      new FragmentGrouper(
              planner.plan(filter, keys).fragments().toList(),
              ColumnUse.of(filter, keys),
              Set.of(),
              Reuse.LIKELY,
              context)
          .forEachRemaining(
              group ->
                  visitor.accept(
                      group,
                      known == null ? group.rowsWhere(filter) : among(known, group, filter)));
    }
  }

  private static FragmentMasks among(
      Map<Fragment, ImmutableRoaringBitmap> known, FragmentGroup group, @Nullable Filter filter) {
    FragmentMasks candidates =
        new FragmentMasks(
            group.fragments(),
            slot -> known.getOrDefault(group.fragments().get(slot), new MutableRoaringBitmap()));
    return filter == null ? candidates : candidates.select(group.selection(filter, Truth.TRUE));
  }
}
