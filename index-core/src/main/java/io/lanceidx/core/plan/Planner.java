package io.lanceidx.core.plan;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.aggregate.GroupingPass;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.cost.TaskCosts;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.mask.OffsetRanges;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.DoubleToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Binds a query's columns to indexes, fragment by fragment, and packs the fragments into tasks.
 * Planning changes no later plan.
 */
public final class Planner {
  /** A sum of ints over fewer rows than this fits a long. */
  private static final long MOST_FINAL_ROWS = 1L << 32;

  private final Engine engine;
  private final Snapshot snapshot;
  private final PlanOptions options;
  private final List<Fragment> fragments;
  private final DoubleToLongFunction selectedRows;

  public Planner(Engine engine, Snapshot snapshot, PlanOptions options) {
    this(engine, snapshot, options, any -> snapshot.liveRows());
  }

  /**
   * {@code selectedRows} bounds the rows of the query's filter. It may count them, so it is asked
   * only where that can change the plan, and is told how many nanoseconds that could save.
   */
  public Planner(
      Engine engine, Snapshot snapshot, PlanOptions options, DoubleToLongFunction selectedRows) {
    this.selectedRows = selectedRows;
    this.engine = engine;
    this.snapshot = snapshot;
    this.options = options;
    this.fragments = snapshot.fragments().stream().filter(f -> f.liveRows() > 0).toList();
  }

  public Strategy plan(AggregateRequest request) {
    AggregateQuery query = request.query();
    Map<Column, ColumnPlan> columns = bind(ColumnUse.of(query), fragments);
    TaskCosts costs = costsOf(query);
    QueryPlan tasks = pack(fragments, query.filter(), columns.values(), columns.keySet(), costs);
    if (query.filter() != null && !testsWell(query.filter(), tasks, columns)) {
      return new Strategy.Rows("no index answers a part of the filter " + query.filter());
    }
    Selectivity selectivity = new Selectivity(query.filter(), columns);
    GroupCounts groups =
        new GroupCounts(
            query.groupings(),
            columns,
            selectivity,
            keys -> ColumnSample.repeatsOf(engine, snapshot, keys));
    long counted = snapshot.liveRows();
    long selected = (long) Math.ceil((double) snapshot.liveRows() * selectivity.share());
    long likely = groups.likely(selected);
    if (TaskCosts.isWorthCounting(likely) || request.use() == AggregateRequest.Use.INPUT) {
      counted =
          selectedRows.applyAsLong(
              request.use() == AggregateRequest.Use.INPUT
                  ? Double.POSITIVE_INFINITY
                  : TaskCosts.nanosAtStake(likely));
      selected = counted < snapshot.liveRows() ? counted : selected;
      likely = groups.likely(selected);
    }
    if (!costs.mergesInOneTask(likely)) {
      tasks =
          pack(
              fragments,
              query.filter(),
              columns.values(),
              columns.keySet(),
              costs.finding(likely, snapshot.liveRows()));
    }
    long most =
        Math.min(
            groups.hasBound() ? Math.max(1, counted) * groups.heldSets() : GroupCounts.UNBOUNDED,
            tasks.partitions().stream().mapToLong(groups::most).sum());
    boolean byCost = options.pushdown() == PushdownMode.AUTO;
    if (byCost
        && options.indexUse() != PlanOptions.IndexUse.ALWAYS
        && costs.barelyReduces(likely, selected)) {
      return new Strategy.Rows(
          "it needs each combination of %s, and those may be about as many as the rows (see cost_based)"
              .formatted(groups.widestKeys(selected)));
    }
    if (request.use() == AggregateRequest.Use.INPUT
        && !TaskCosts.reduces(likely, selected)
        && readsRows(tasks, columns.values())) {
      return new Strategy.Rows("grouping the rows would hardly make them fewer");
    }
    // Spark's aggregate spills, so a wrong guess for rows that are in one task already costs only
    // time.
    boolean fewInOneTask = tasks.partitions().size() == 1 && costs.mergesInOneTask(likely);
    boolean isSmall =
        byCost
            && fewInOneTask
            && costs.holdsAllGroups(groups.hasBound() ? most : likely, groups.keyBytes());
    boolean mayFinish =
        snapshot.liveRows() < MOST_FINAL_ROWS
            && request
                .whole()
                .filter(whole -> !byCost || groups.hasBound() || !countsDistinct(whole))
                .isPresent();
    AggregatePlan plan =
        new AggregatePlan(
            tasks, most, likely, byCost && fewInOneTask && tasks.fitsDriver(engine.cache()));
    if (mayFinish && (isSmall || options.pushdown() == PushdownMode.COMPLETE)) {
      return finalBy(plan);
    }
    return fewInOneTask || costs.mergesInOneTask(most)
        ? new Strategy.Gathered(plan)
        : new Strategy.Shuffled(plan);
  }

  /**
   * The same way to finish, for a query whose late constants have come. Its indexes and tasks are
   * chosen anew.
   */
  public Strategy.Pushed replan(Strategy.Pushed planned, AggregateQuery bound) {
    Map<Column, ColumnPlan> columns = bind(ColumnUse.of(bound), fragments);
    QueryPlan tasks =
        pack(fragments, bound.filter(), columns.values(), columns.keySet(), costsOf(bound));
    AggregatePlan before = planned.plan();
    AggregatePlan plan =
        new AggregatePlan(
            tasks,
            before.mostRows(),
            before.likelyRows(),
            before.fitsDriver() && tasks.fitsDriver(engine.cache()));
    if (planned instanceof Strategy.Final) {
      return finalBy(plan);
    }
    return planned instanceof Strategy.Gathered
        ? new Strategy.Gathered(plan)
        : new Strategy.Shuffled(plan);
  }

  private static Strategy.Final finalBy(AggregatePlan plan) {
    return new Strategy.Final(
        new AggregatePlan(
            plan.tasks().inOnePartition(), plan.mostRows(), plan.likelyRows(), plan.fitsDriver()));
  }

  private TaskCosts costsOf(AggregateQuery query) {
    List<GroupingPass> passes =
        query.groupings().stream()
            .flatMap(grouping -> GroupingPass.of(grouping, column -> false).stream())
            .toList();
    long jointCounts =
        passes.stream()
            .filter(pass -> pass.detail() == NeededDetail.COUNTS && pass.keys().size() > 1)
            .count();
    return TaskCosts.ofAggregates(options.costs(), passes.size(), jointCounts);
  }

  private static boolean countsDistinct(List<Grouping> groupings) {
    return groupings.stream()
        .flatMap(grouping -> grouping.aggregates().stream())
        .anyMatch(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT);
  }

  /** Whether it takes some value row by row, from a column or a btree. */
  private static boolean readsRows(QueryPlan tasks, Collection<ColumnPlan> columns) {
    return storedFiles(columns) > 0
        || tasks.indexes().stream().anyMatch(index -> index.binding().kind() == IndexKind.BTREE);
  }

  private static long storedFiles(Collection<ColumnPlan> columns) {
    return columns.stream().mapToLong(column -> column.stored().size()).sum();
  }

  private static Estimate estimate(Collection<ColumnPlan> columns) {
    return columns.stream().map(ColumnPlan::estimate).reduce(Estimate.NONE, Estimate::plus);
  }

  public QueryPlan plan(RowQuery query) {
    query.columns().forEach(snapshot.table()::requireReadable);
    List<Fragment> needed = query.filter() == null ? enoughFor(query.limit()) : fragments;
    Map<Column, ColumnPlan> columns = bind(ColumnUse.of(query), needed);
    return pack(
        needed,
        query.filter(),
        columns.values(),
        query.decidingColumns(),
        query.top() == null
            ? TaskCosts.ofRows(options.costs(), query.columns())
            : TaskCosts.ofAggregates(options.costs(), 1, 1));
  }

  /** For a {@code Census}: one task that applies the filter, and reads these columns. */
  public QueryPlan plan(@Nullable Filter filter, List<Column> keys) {
    Map<Column, ColumnPlan> columns = bind(ColumnUse.of(filter, keys), fragments);
    return pack(
            fragments,
            filter,
            columns.values(),
            Set.of(),
            TaskCosts.ofAggregates(options.costs(), 1, 1))
        .inOnePartition();
  }

  /** Whether the readers apply the filter at least as fast as Spark would. */
  public boolean testsWell(Filter filter) {
    return filter.columnsTestedRowByRow().isEmpty()
        || testsWell(filter, plan(filter, List.of()), bind(ColumnUse.of(filter), fragments));
  }

  /**
   * A test without a kernel runs once for each key of an index, or of a dictionary that is cheap to
   * make.
   */
  private boolean testsWell(Filter filter, QueryPlan tasks, Map<Column, ColumnPlan> columns) {
    return tasks.servesFromIndexes(
        filter.columnsTestedRowByRow().stream()
            .filter(
                column ->
                    filter.runsUsersCode()
                        || !requireNonNull(columns.get(column)).hasCheapDictionary())
            .collect(Collectors.toSet()));
  }

  /** What it takes to decode these columns of all rows. */
  public Estimate fromStorage(List<Column> columns) {
    Estimate decoding =
        columns.stream()
            .map(
                column ->
                    options.costs().fromStorage(column, snapshot.liveRows(), snapshot.liveRows()))
            .reduce(Estimate.NONE, Estimate::plus);
    return TaskCosts.onStore(
        decoding, (long) fragments.size() * columns.size(), snapshot.table().location().store());
  }

  /**
   * Whether the table is large enough to be read twice for one aggregate, if the indexes then
   * answer a part of it.
   */
  public boolean paysToSplit() {
    return options.indexUse() == PlanOptions.IndexUse.ALWAYS
        || snapshot.liveRows() > MemoryBudget.ROWS_PER_SCAN;
  }

  /**
   * Whether one task can hold a number of each row, in the several copies that Spark makes of an
   * aggregate's state.
   */
  public boolean holdsAllRows() {
    return (double) snapshot.liveRows() * Long.BYTES
        <= (double) options.costs().memory().mostScratchBytes();
  }

  /** Whether the cache can hold these columns of all rows, beside others. */
  public boolean mayKeep(Collection<Column> columns) {
    return options
        .costs()
        .memory()
        .mayCache(
            (double) snapshot.liveRows()
                * columns.stream()
                    .filter(column -> column.type().isOrdered())
                    .mapToInt(column -> Math.min(Long.BYTES, column.type().estimatedWidth()))
                    .sum());
  }

  /** A guess at a column's distinct values. It may read the first few. */
  public long likelyValues(Column column) {
    return planOf(column).likelyValues();
  }

  /**
   * Whether there are such columns, and an index would answer the filter's tests on each of them.
   */
  public boolean findsIndexes(Filter filter, Set<Column> columns) {
    return !columns.isEmpty()
        && ColumnUse.of(filter).stream()
            .filter(use -> columns.contains(use.column()))
            .map(use -> new ColumnPlan(engine, use, snapshot, fragments, options))
            .allMatch(
                plan ->
                    fragments.stream().anyMatch(fragment -> plan.accessTo(fragment).isPresent()));
  }

  /** Whether a column has an index with few keys, whose postings are counted faster than rows. */
  public boolean hasFewKeys(Column column) {
    long keys = planOf(column).mostIndexedValues();
    return keys > 0 && CostModel.isNarrow(keys);
  }

  /**
   * Whether a column has so few values that their counts are a short form of it. It may read the
   * first few.
   */
  public boolean hasFewValues(Column column) {
    return hasFewKeys(column) || CostModel.isNarrow(likelyValues(column));
  }

  /**
   * A bound on a column's distinct values, if the footers of bitmap indexes on all of it give one.
   */
  public OptionalLong distinctValues(Column column) {
    ColumnPlan plan = planOf(column);
    boolean counted =
        !fragments.isEmpty()
            && fragments.stream()
                .allMatch(
                    f ->
                        plan.accessTo(f)
                            .filter(access -> access.binding().kind() == IndexKind.BITMAP)
                            .isPresent());
    return counted
        ? OptionalLong.of(Math.min(snapshot.liveRows(), plan.mostIndexedValues()))
        : OptionalLong.empty();
  }

  private ColumnPlan planOf(Column column) {
    return new ColumnPlan(engine, ColumnUse.unused(column), snapshot, fragments, options);
  }

  private List<Fragment> enoughFor(long limit) {
    int count = 0;
    for (long rows = 0; count < fragments.size() && rows < limit; count++) {
      rows += fragments.get(count).liveRows();
    }
    return fragments.subList(0, count);
  }

  private Map<Column, ColumnPlan> bind(Collection<ColumnUse> uses, List<Fragment> fragments) {
    Map<Column, ColumnPlan> columns = new LinkedHashMap<>();
    uses.forEach(
        use ->
            columns.put(use.column(), new ColumnPlan(engine, use, snapshot, fragments, options)));
    return columns;
  }

  /** {@code deciding} are the columns by which a fragment's route is named. */
  private QueryPlan pack(
      List<Fragment> fragments,
      @Nullable Filter filter,
      Collection<ColumnPlan> columns,
      Set<Column> deciding,
      TaskCosts costs) {
    // Fragments share equal lists of indexes, which are then serialized once.
    Map<List<IndexAccess>, List<IndexAccess>> shared = new HashMap<>();
    List<FragmentPushdownPlan> plans = new ArrayList<>();
    Map<Route, Integer> routes = new EnumMap<>(Route.class);
    ZonePruning zones = filter == null ? null : zonesFor(filter, columns);
    long skippedRows = 0;
    for (Fragment fragment : fragments) {
      OffsetRanges candidates = zones == null ? null : zones.candidates(fragment);
      if (candidates != null) {
        skippedRows += fragment.physicalRows() - candidates.toBitmap().getLongCardinality();
        if (candidates.bounds().isEmpty()) {
          continue;
        }
      }
      List<IndexAccess> indexes = new ArrayList<>();
      columns.forEach(column -> column.accessTo(fragment).ifPresent(indexes::add));
      FragmentPushdownPlan plan =
          new FragmentPushdownPlan(
              fragment, shared.computeIfAbsent(indexes, List::copyOf), candidates);
      plans.add(plan);
      routes.merge(plan.route(deciding), 1, Integer::sum);
    }
    Set<String> notes = new LinkedHashSet<>();
    columns.forEach(column -> notes.addAll(column.notes()));
    if (zones != null) {
      notes.addAll(zones.notes());
    }

    Estimate reading = estimate(columns);
    double firstReads =
        options.costs().spreadsFirstReads()
            ? columns.stream().mapToDouble(ColumnPlan::firstReadNanos).sum()
            : 0;
    double nanosPerRow =
        (reading.warmNanos() + firstReads) / (double) Math.max(1, snapshot.liveRows());
    return new QueryPlan(
        TaskPacker.pack(
            plans, plan -> costs.nanos(plan.fragment(), columns.size(), nanosPerRow), costs),
        routes,
        skippedRows,
        TaskCosts.onStore(reading, storedFiles(columns), snapshot.table().location().store()),
        List.copyOf(notes));
  }

  private ZonePruning zonesFor(Filter filter, Collection<ColumnPlan> columns) {
    Set<Column> tested =
        options.indexUse() == PlanOptions.IndexUse.NEVER
                || options.verification() == Verification.VALUES
            ? Set.of()
            : filter.columns();
    return new ZonePruning(
        engine,
        snapshot,
        filter,
        columns.stream()
            .filter(column -> tested.contains(column.column()) && !column.stored().isEmpty())
            .map(ColumnPlan::column)
            .toList());
  }
}
