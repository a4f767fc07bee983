package io.lanceidx.core.plan;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.aggregate.GroupingPass;
import io.lanceidx.core.cost.GroupGuesses;
import io.lanceidx.core.cost.TaskCosts;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;

/** How many groups and distinct values a query finds. */
record GroupCounts(
    List<Grouping> groupings,
    Map<Column, ColumnPlan> columns,
    Selectivity selectivity,
    Function<List<Column>, ColumnSample.Repeats> sample) {
  /** Stands for no bound at all. Sums and products of a few of these still fit a long. */
  static final long UNBOUNDED = 1L << 40;

  /**
   * A bound for some fragments. Each row whose values no index has counted may be a group of its
   * own.
   */
  long most(List<FragmentPushdownPlan> fragments) {
    if (!hasBound()) {
      return UNBOUNDED;
    }
    long rows = fragments.stream().mapToLong(plan -> plan.fragment().liveRows()).sum();
    long groups = 0;
    for (List<GroupKey> keys : heldKeys().toList()) {
      List<ColumnPlan> keyed = keys.stream().flatMap(this::valuesOf).toList();
      long uncounted =
          fragments.stream()
              .map(FragmentPushdownPlan::fragment)
              .filter(fragment -> !keyed.stream().allMatch(column -> column.isCounted(fragment)))
              .mapToLong(Fragment::liveRows)
              .sum();
      double combinations = combinations(keys, (key, column) -> column.mostIndexedValues());
      groups += (long) Math.min((double) rows, combinations + (double) uncounted);
    }
    return groups;
  }

  /** A guess for the whole table. It only ever decides between two ways that are both safe. */
  long likely(long rows) {
    return passKeys().mapToLong(keys -> (long) likely(keys, rows)).max().orElse(1);
  }

  /** The keys that make those groups. */
  List<GroupKey> widestKeys(long rows) {
    return passKeys().max(Comparator.comparingDouble(keys -> likely(keys, rows))).orElse(List.of());
  }

  private Stream<List<GroupKey>> passKeys() {
    return groupings.stream()
        .flatMap(
            grouping ->
                GroupingPass.of(grouping, column -> true).stream()
                    .filter(pass -> !pass.detail().isExtreme())
                    // A sketch takes the values that a pass counts, and keeps none of them.
                    .map(
                        pass ->
                            !pass.counted().isEmpty()
                                    && pass.counted().stream()
                                        .allMatch(
                                            call ->
                                                grouping.aggregates().get(call).sketch() != null)
                                ? grouping.keys()
                                : pass.keys()));
  }

  /**
   * Columns often go together, as a city and its country do. A sample shows that, and also how few
   * values a small table's column has. It is taken if the query reads columns anyway.
   */
  private double likely(List<GroupKey> keys, long rows) {
    double apart = Math.min((double) rows, ifUnrelated(keys));
    List<Column> own = keys.stream().flatMap(key -> key.columns().stream()).distinct().toList();
    boolean samples =
        (TaskCosts.isWorthSampling((long) apart) || apart == rows)
            && rows > GroupGuesses.BUCKETS
            && !own.isEmpty()
            && own.stream().allMatch(column -> column.type().isOrdered())
            && columns.values().stream().anyMatch(column -> !column.stored().isEmpty());
    return samples ? Math.min(apart, sample.apply(own).among(rows)) : apart;
  }

  private double ifUnrelated(List<GroupKey> keys) {
    List<GroupKey> own = keys.stream().filter(key -> !(key instanceof GroupKey.ByLookup)).toList();
    Map<Integer, Long> classes = new HashMap<>();
    for (GroupKey key : keys) {
      // The columns of a dimension make no more groups where its key is one of them.
      if (key instanceof GroupKey.ByLookup lookup
          && !own.contains(new GroupKey.ByValue(lookup.column()))) {
        classes.put(lookup.dimension(), lookup.likelyClasses());
      }
    }
    return classes.values().stream()
            .mapToDouble(Long::doubleValue)
            .reduce(1, (left, right) -> left * right)
        * combinations(
            own,
            (key, column) ->
                key instanceof GroupKey.ByBucket bucket
                    ? column.likelyBuckets(bucket.buckets())
                    : Math.min(column.likelyValues(), selectivity.likelyValuesOf(column.column())));
  }

  /** In how many groups, or sets of distinct values, one row can be. */
  long heldSets() {
    return heldKeys().count();
  }

  /** About how much heap the keys of one group take. */
  long keyBytes() {
    return heldKeys()
        .mapToLong(
            keys ->
                keys.stream()
                    .flatMap(this::valuesOf)
                    .mapToLong(ColumnPlan::sampledValueBytes)
                    .sum())
        .max()
        .orElse(0);
  }

  /** False if {@link #most} has no bound to give. */
  boolean hasBound() {
    return keys().noneMatch(GroupCounts::multipliesRows);
  }

  /** A row may have any number of elements, and of matches in a dimension. */
  private static boolean multipliesRows(GroupKey key) {
    return key instanceof GroupKey.ByLookup || key instanceof GroupKey.ByElement;
  }

  private Stream<GroupKey> keys() {
    return groupings.stream().flatMap(grouping -> grouping.keys().stream());
  }

  /**
   * Each list of keys whose combinations are held: a grouping's, or with those each distinct
   * count's column.
   */
  private Stream<List<GroupKey>> heldKeys() {
    return groupings.stream()
        .flatMap(
            grouping -> {
              List<List<GroupKey>> distinct =
                  grouping.aggregates().stream()
                      .filter(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT)
                      .map(
                          count ->
                              Stream.concat(
                                      grouping.keys().stream(),
                                      Stream.of(new GroupKey.ByValue(count.column())))
                                  .toList())
                      .toList();
              return distinct.isEmpty() ? Stream.of(grouping.keys()) : distinct.stream();
            });
  }

  private double combinations(
      List<GroupKey> keys, ToLongBiFunction<GroupKey, ColumnPlan> valuesOf) {
    double combinations = 1;
    for (GroupKey key : keys) {
      combinations *=
          (double)
              valuesOf(key)
                  .mapToLong(column -> valuesOf.applyAsLong(key, column))
                  .findFirst()
                  .orElse(Truth.values().length);
    }
    return combinations;
  }

  /** The column that a key is worked out from; none for a condition. */
  private Stream<ColumnPlan> valuesOf(GroupKey key) {
    return key instanceof GroupKey.ByTruth
        ? Stream.empty()
        : key.columns().stream().map(column -> requireNonNull(columns.get(column)));
  }
}
