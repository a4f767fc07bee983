package io.lanceidx.core.aggregate;

import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import java.util.ArrayList;
import java.util.Collection;
import io.lanceidx.core.table.Column;
import java.util.Comparator;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.column.LabelListColumn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import io.lanceidx.core.query.Probe;
import java.util.stream.Stream;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.cost.ValueNeed;

/**
 * What a query asks of one column.
 *
 * @param probes the tests on it
 * @param need the most that it needs to know of the column's values
 * @param aggregates those whose argument it is
 * @param aggregated whether a grouping uses it, and not just the query's filter
 */
public record ColumnUse(Column column, List<Probe> probes, ValueNeed need, List<Aggregate> aggregates, boolean aggregated) {
  public static ColumnUse unused(Column column) {
    return new ColumnUse(column, List.of(), ValueNeed.FEW_KEYS, List.of(), false);
  }

  public static Collection<ColumnUse> of(AggregateQuery query) {
    List<ColumnUse> uses = new ArrayList<>(of(query.filter()));
    for (Grouping grouping : query.groupings()) {
      GroupingPass.of(grouping).forEach(pass -> pass.keys().forEach(key -> uses.addAll(of(key, pass))));
      for (Aggregate aggregate : grouping.aggregates()) {
        if (aggregate.argument() != null) {
          uses.add(new ColumnUse(aggregate.column(), List.of(), ValueNeed.FEW_KEYS, List.of(aggregate), true));
        }
      }
    }
    return merge(uses);
  }

  public static Collection<ColumnUse> of(@Nullable Filter filter) {
    List<Probe> probes = filter == null ? List.of() : Probe.of(filter, Truth.TRUE);
    return merge(probes.stream().map(probe -> new ColumnUse(probe.column(), List.of(probe), ValueNeed.FEW_KEYS, List.of(), false)).toList());
  }

  private static List<ColumnUse> of(GroupKey key, GroupingPass pass) {
    if (key instanceof GroupKey.ByValue value) {
      return List.of(new ColumnUse(value.column(), List.of(), needOf(pass), List.of(), true));
    }
    Filter condition = ((GroupKey.ByTruth) key).condition();
    return Stream.of(Truth.TRUE, Truth.FALSE)
        .flatMap(wanted -> Probe.of(condition, wanted).stream())
        .map(probe -> new ColumnUse(probe.column(), List.of(probe), ValueNeed.FEW_KEYS, List.of(), true))
        .toList();
  }

  private static ValueNeed needOf(GroupingPass pass) {
    if (pass.keys().stream().filter(GroupKey.ByValue.class::isInstance).count() > 1) {
      return ValueNeed.COMBINATIONS;
    }
    return switch (pass.detail()) {
      case LEAST, GREATEST -> ValueNeed.FEW_KEYS;
      case PRESENCE -> ValueNeed.PRESENCE;
      case COUNTS -> ValueNeed.COUNTS;
    };
  }

  private static Collection<ColumnUse> merge(List<ColumnUse> uses) {
    Map<Column, List<ColumnUse>> byColumn = new LinkedHashMap<>();
    uses.forEach(use -> byColumn.computeIfAbsent(use.column, any -> new ArrayList<>()).add(use));
    return byColumn.values().stream()
        .map(
            same ->
                new ColumnUse(
                    same.get(0).column,
                    same.stream().flatMap(use -> use.probes.stream()).toList(),
                    same.stream().map(ColumnUse::need).max(Comparator.naturalOrder()).orElseThrow(),
                    same.stream().flatMap(use -> use.aggregates.stream()).toList(),
                    same.stream().anyMatch(ColumnUse::aggregated)))
        .toList();
  }

  /** Why an aggregate can't take this column, if one can't. */
  public Optional<String> typeRefusal() {
    return aggregates.stream()
        .filter(aggregate -> !IndexAggregateEvaluator.of(aggregate).supports(column.type()))
        .findFirst()
        .map(aggregate -> aggregate + " does not take a column of type " + column.type());
  }

  /** Why an index of this kind can't serve the column, if it can't. */
  public Optional<String> refusal(IndexKind kind) {
    return switch (kind) {
      case BITMAP, BTREE -> Optional.empty();
      case LABEL_LIST -> {
        if (!aggregates.isEmpty()) {
          yield Optional.of(aggregates.get(0) + " can't be answered from a " + kind + " index");
        }
        boolean onlyLabels = need == ValueNeed.FEW_KEYS && probes.stream().allMatch(probe -> LabelListColumn.labelsOf(probe).isPresent());
        yield onlyLabels ? Optional.empty() : Optional.of("a " + kind + " index only finds the rows that hold a label");
      }
    };
  }
}
