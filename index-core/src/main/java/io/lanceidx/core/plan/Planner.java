package io.lanceidx.core.plan;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.aggregate.Pass;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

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
    List<FragmentPushdownPlan> plans = fragmentPlans(columns.values(), fragments);
    long rows = snapshot.liveRows();
    List<ColumnPlan> aggregated =
        uses.stream().filter(ColumnUse::aggregated).map(use -> columns.get(use.column())).toList();
    List<Fragment> stored =
        fragments.stream()
            .filter(f -> aggregated.stream().anyMatch(column -> column.bindingFor(f).isEmpty()))
            .toList();
    List<Pass> passes = query.groupings().stream().flatMap(g -> Pass.of(g).stream()).toList();
    QueryPlan plan =
        describe(
            Packer.forAggregates(columns.size(), passes).pack(plans, options.parallelism()),
            columns.keySet(),
            columns.values());
    long groups = passes.stream().mapToLong(pass -> groups(pass, columns, rows)).sum();
    long groupBytes = aggregated.stream().mapToLong(ColumnPlan::valueBytes).max().orElse(0);
    return new AggregatePlan(plan, groups, groupBytes, rows, stored);
  }

  public QueryPlan plan(RowQuery query) {
    query.columns().forEach(snapshot.table()::requireReadable);
    List<Fragment> needed = query.filter() == null ? enoughFor(query.limit()) : fragments;
    Map<Column, ColumnPlan> columns = bind(ColumnUse.of(query.filter()), needed);
    return describe(
        Packer.forRows(columns.size(), query.columns())
            .pack(fragmentPlans(columns.values(), needed), options.parallelism()),
        query.decidingColumns(),
        columns.values());
  }

  /**
   * About how many distinct values a column has, if the footer of a bitmap index on all of it says.
   */
  public OptionalLong distinctValues(Column column) {
    ColumnUse tested = new ColumnUse(column, List.of(), Set.of(), Map.of(), false);
    ColumnPlan plan = ColumnPlan.of(tested, snapshot, fragments, options);
    boolean counted =
        !plan.segments().isEmpty()
            && fragments.stream()
                .allMatch(
                    f -> plan.bindingFor(f).filter(b -> b.kind() == IndexKind.BITMAP).isPresent());
    return counted ? OptionalLong.of(plan.mostValues()) : OptionalLong.empty();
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
    uses.forEach(use -> snapshot.table().requireReadable(use.column()));
    uses.forEach(
        use -> columns.put(use.column(), ColumnPlan.of(use, snapshot, fragments, options)));
    return columns;
  }

  private static List<FragmentPushdownPlan> fragmentPlans(
      Collection<ColumnPlan> columns, List<Fragment> fragments) {
    // Fragments share equal lists of bindings, which are then serialized once.
    Map<List<IndexBinding>, List<IndexBinding>> shared = new HashMap<>();
    List<FragmentPushdownPlan> plans = new ArrayList<>();
    for (Fragment fragment : fragments) {
      List<IndexBinding> bindings = new ArrayList<>();
      columns.forEach(column -> column.bindingFor(fragment).ifPresent(bindings::add));
      plans.add(new FragmentPushdownPlan(fragment, shared.computeIfAbsent(bindings, List::copyOf)));
    }
    return plans;
  }

  private QueryPlan describe(
      List<List<FragmentPushdownPlan>> partitions,
      Set<Column> deciding,
      Collection<ColumnPlan> columns) {
    Map<Route, Integer> routes = new EnumMap<>(Route.class);
    partitions.stream()
        .flatMap(List::stream)
        .forEach(fragment -> routes.merge(fragment.route(deciding), 1, Integer::sum));
    List<String> notes =
        new ArrayList<>(
            columns.stream().flatMap(column -> column.notes().stream()).distinct().toList());
    if (snapshot.hasMemWal()) {
      notes.add(Snapshot.MEM_WAL_NOTE);
    }
    return new QueryPlan(partitions, routes, notes);
  }

  private static long groups(Pass pass, Map<Column, ColumnPlan> columns, long rows) {
    double groups = 1;
    for (GroupKey key : pass.keys()) {
      groups *=
          key instanceof GroupKey.ByValue value
              ? (double) requireNonNull(columns.get(value.column())).mostValues()
              : Truth.values().length;
    }
    return pass.detail().isExtreme() ? 1 : (long) Math.min((double) rows, groups);
  }
}
