package io.lanceidx.core.aggregate;

import io.lanceidx.core.column.LabelListColumn;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a query asks of one column.
 *
 * @param details what it needs to know of the column's values; empty if it only tests them
 * @param evaluators those whose input this column is
 * @param aggregated whether a grouping uses it, and not just the query's filter
 */
public record ColumnUse(
    Column column,
    List<Probe> probes,
    Set<Detail> details,
    Map<Aggregate, IndexAggregateEvaluator> evaluators,
    boolean aggregated) {

  public static Collection<ColumnUse> of(AggregateQuery query) {
    List<ColumnUse> uses = new ArrayList<>(of(query.filter()));
    for (Grouping grouping : query.groupings()) {
      for (Pass pass : Pass.of(grouping)) {
        pass.keys().forEach(key -> uses.addAll(of(key, pass.detail())));
      }
      grouping.aggregates().forEach(aggregate -> uses.addAll(of(aggregate)));
    }
    return merge(uses);
  }

  public static Collection<ColumnUse> of(@Nullable Filter filter) {
    List<Probe> probes = filter == null ? List.of() : Probe.of(filter, Truth.TRUE);
    return merge(
        probes.stream()
            .map(probe -> new ColumnUse(probe.column(), List.of(probe), Set.of(), Map.of(), false))
            .toList());
  }

  private static List<ColumnUse> of(GroupKey key, Detail detail) {
    if (key instanceof GroupKey.ByValue value) {
      return List.of(new ColumnUse(value.column(), List.of(), Set.of(detail), Map.of(), true));
    }
    Filter condition = ((GroupKey.ByTruth) key).condition();
    return Stream.of(Truth.TRUE, Truth.FALSE)
        .flatMap(wanted -> Probe.of(condition, wanted).stream())
        .map(probe -> new ColumnUse(probe.column(), List.of(probe), Set.of(), Map.of(), true))
        .toList();
  }

  private static List<ColumnUse> of(Aggregate aggregate) {
    IndexAggregateEvaluator evaluator = IndexAggregateEvaluator.of(aggregate);
    return evaluator.input().stream()
        .flatMap(input -> input.columns().stream())
        .map(
            column ->
                new ColumnUse(column, List.of(), Set.of(), Map.of(aggregate, evaluator), true))
        .toList();
  }

  private static Collection<ColumnUse> merge(List<ColumnUse> uses) {
    Map<Column, List<ColumnUse>> byColumn = new LinkedHashMap<>();
    uses.forEach(use -> byColumn.computeIfAbsent(use.column, any -> new ArrayList<>()).add(use));
    return byColumn.values().stream()
        .map(
            same -> {
              Map<Aggregate, IndexAggregateEvaluator> evaluators = new LinkedHashMap<>();
              same.forEach(use -> evaluators.putAll(use.evaluators));
              return new ColumnUse(
                  same.get(0).column,
                  same.stream().flatMap(use -> use.probes.stream()).toList(),
                  same.stream().flatMap(use -> use.details.stream()).collect(Collectors.toSet()),
                  evaluators,
                  same.stream().anyMatch(ColumnUse::aggregated));
            })
        .toList();
  }

  /** Whether any index that serves it is read from end to end. */
  public boolean readsAllKeys() {
    return details.contains(Detail.PRESENCE) || details.contains(Detail.COUNTS);
  }

  /** Why an aggregate can't take this column, if one can't. */
  public Optional<String> typeRefusal() {
    return unsupported(evaluator -> evaluator.supports(column.type()))
        .map(aggregate -> aggregate + " does not take a column of type " + column.type());
  }

  /** Why an index of this kind can't serve the column, if it can't. */
  public Optional<String> refusal(IndexKind kind) {
    Optional<Aggregate> aggregate = unsupported(evaluator -> evaluator.supports(kind));
    if (aggregate.isPresent()) {
      return Optional.of(aggregate.get() + " can't be answered from a " + kind + " index");
    }
    boolean served =
        kind.holdsValues()
            || (details.isEmpty()
                && probes.stream().allMatch(probe -> LabelListColumn.labelsOf(probe).isPresent()));
    return served
        ? Optional.empty()
        : Optional.of("a " + kind + " index only finds the rows that hold a label");
  }

  private Optional<Aggregate> unsupported(Predicate<IndexAggregateEvaluator> supported) {
    return evaluators.entrySet().stream()
        .filter(entry -> !supported.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
