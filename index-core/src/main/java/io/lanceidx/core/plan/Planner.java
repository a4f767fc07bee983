package io.lanceidx.core.plan;

import io.lanceidx.core.query.Filter;

import io.lanceidx.core.query.AggregateQuery;
import java.util.ArrayList;
import java.util.Collection;
import java.util.stream.Collectors;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.aggregate.ColumnUse;
import java.util.EnumMap;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.aggregate.GroupingPass;
import java.util.HashMap;
import io.lanceidx.core.table.IndexKind;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import io.lanceidx.core.query.NeededDetail;
import java.util.Optional;
import java.util.OptionalLong;
import io.lanceidx.core.query.RowQuery;
import java.util.Set;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.cost.TaskCosts;

/** Binds a query's columns to indexes, fragment by fragment, and packs the fragments into tasks. */
public final class Planner {
  private final Snapshot snapshot;
  private final PlanOptions options;
  private final List<Fragment> fragments;

  public Planner(Snapshot snapshot, PlanOptions options) {
    this.snapshot = snapshot;
    this.options = options;
    this.fragments = snapshot.fragments().stream().filter(f -> f.liveRows() > 0).toList();
  }

  public AggregatePlan plan(AggregateQuery query) {
    Collection<ColumnUse> uses = ColumnUse.of(query);
    Map<Column, ColumnPlan> columns = bind(uses, fragments);
    List<GroupingPass> passes = query.groupings().stream().flatMap(g -> GroupingPass.of(g).stream()).toList();
    long jointCounts = passes.stream().filter(pass -> pass.detail() == NeededDetail.COUNTS && pass.keys().size() > 1).count();
    TaskCosts costs = TaskCosts.ofAggregates(options.costs(), columns.size(), passes.size(), jointCounts);
    QueryPlan tasks = pack(fragments, columns.values(), columns.keySet(), costs);

    GroupCounts groups = new GroupCounts(passes, columns);
    long partialRows = tasks.partitions().stream().mapToLong(groups::most).sum();
    AggregatePlan.Shape shape = costs.mergesInOneTask(partialRows) ? AggregatePlan.Shape.GATHERED : AggregatePlan.Shape.SHUFFLED;
    if (tasks.partitions().size() == 1 && tasks.fragmentsOn(Route.SCAN) == 0 && costs.holdsAllGroups(partialRows, groups.keyBytes())) {
      shape = AggregatePlan.Shape.ONE_TASK;
    }
    return new AggregatePlan(tasks, shape, partialRows, snapshot.liveRows(), whyRowsAreBetter(uses, tasks, groups, costs));
  }

  /** Spark's generated code aggregates stored values faster, and a row read uses the filter's indexes too. */
  private Optional<String> whyRowsAreBetter(Collection<ColumnUse> uses, QueryPlan tasks, GroupCounts groups, TaskCosts costs) {
    long rows = snapshot.liveRows();
    Set<Column> aggregated = uses.stream().filter(ColumnUse::aggregated).map(ColumnUse::column).collect(Collectors.toSet());
    List<Fragment> stored = tasks.fragments().filter(plan -> plan.route(aggregated) == Route.SCAN).map(FragmentPushdownPlan::fragment).toList();
    if (!stored.isEmpty() && (tasks.indexes().isEmpty() || !costs.toleratesStored(stored, rows))) {
      return Optional.of(String.join("; ", tasks.notes()));
    }
    return options.indexUse() == PlanOptions.IndexUse.BY_COST && costs.barelyReduces(groups.likely(rows), rows)
        ? Optional.of("it may have about as many groups as rows (see cost_based)")
        : Optional.empty();
  }

  public QueryPlan plan(RowQuery query) {
    query.columns().forEach(snapshot.table()::requireReadable);
    List<Fragment> needed = query.filter() == null ? enoughFor(query.limit()) : fragments;
    Map<Column, ColumnPlan> columns = bind(ColumnUse.of(query.filter()), needed);
    return pack(needed, columns.values(), query.decidingColumns(), TaskCosts.ofRows(options.costs(), columns.size(), query.columns()));
  }

  /** Whether there are such columns, and an index would answer the filter's tests on each of them. */
  public boolean findsIndexes(Filter filter, Set<Column> columns) {
    return !columns.isEmpty()
        && ColumnUse.of(filter).stream()
            .filter(use -> columns.contains(use.column()))
            .map(use -> ColumnPlan.of(use, snapshot, fragments, options))
            .allMatch(plan -> fragments.stream().anyMatch(fragment -> plan.accessTo(fragment).isPresent()));
  }

/** A bound on a column's distinct values, if the footers of bitmap indexes on all of it give one. */
  public OptionalLong distinctValues(Column column) {
    ColumnPlan plan = ColumnPlan.of(ColumnUse.unused(column), snapshot, fragments, options);
    boolean counted =
        !plan.segments().isEmpty()
            && fragments.stream().allMatch(f -> plan.accessTo(f).filter(access -> access.binding().kind() == IndexKind.BITMAP).isPresent());
    return counted ? OptionalLong.of(Math.min(snapshot.liveRows(), plan.mostIndexedValues())) : OptionalLong.empty();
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
    uses.forEach(use -> columns.put(use.column(), ColumnPlan.of(use, snapshot, fragments, options)));
    return columns;
  }

  /** {@code deciding} are the columns by which a fragment's route is named. */
  private QueryPlan pack(List<Fragment> fragments, Collection<ColumnPlan> columns, Set<Column> deciding, TaskCosts costs) {
    // Fragments share equal lists of indexes, which are then serialized once.
    Map<List<IndexAccess>, List<IndexAccess>> shared = new HashMap<>();
    List<FragmentPushdownPlan> plans = new ArrayList<>();
    Map<Route, Integer> routes = new EnumMap<>(Route.class);
    for (Fragment fragment : fragments) {
      List<IndexAccess> indexes = new ArrayList<>();
      columns.forEach(column -> column.accessTo(fragment).ifPresent(indexes::add));
      FragmentPushdownPlan plan = new FragmentPushdownPlan(fragment, shared.computeIfAbsent(indexes, List::copyOf));
      plans.add(plan);
      routes.merge(plan.route(deciding), 1, Integer::sum);
    }
    Set<String> notes = new LinkedHashSet<>();
    columns.forEach(column -> notes.addAll(column.notes()));
    if (snapshot.hasMemWal()) {
      notes.add(Snapshot.MEM_WAL_NOTE);
    }
    return new QueryPlan(TaskPacker.pack(plans, costs), routes, List.copyOf(notes));
  }
}
