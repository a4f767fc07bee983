package io.lanceidx.core.aggregate;

import io.lanceidx.core.column.LabelListColumn;
import io.lanceidx.core.cost.ValueNeed;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.RowTest;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a query asks of one column.
 *
 * @param probes the tests on it
 * @param need the most that it needs to know of the column's values
 * @param aggregates those whose argument it is
 * @param isKey whether rows are told apart by its values, as in GROUP BY or DISTINCT
 */
public record ColumnUse(
    Column column, List<Probe> probes, ValueNeed need, List<Aggregate> aggregates, boolean isKey) {
  public static ColumnUse unused(Column column) {
    return new ColumnUse(column, List.of(), ValueNeed.FEW_KEYS, List.of(), false);
  }

  public static Collection<ColumnUse> of(AggregateQuery query) {
    List<ColumnUse> uses = new ArrayList<>(of(query.filter()));
    query.dimensions().forEach(dimension -> uses.add(unused(dimension.column())));
    for (Grouping grouping : query.groupings()) {
      for (GroupingPass pass : GroupingPass.of(grouping, column -> false)) {
        pass.keys().forEach(key -> uses.addAll(of(key, pass)));
        pass.folds().forEach(fold -> uses.addAll(of(fold.operand())));
      }
      for (Aggregate aggregate : grouping.aggregates()) {
        if (aggregate.argument() instanceof Operand.Stored plain) {
          uses.add(
              new ColumnUse(
                  plain.column(),
                  List.of(),
                  ValueNeed.FEW_KEYS,
                  List.of(aggregate),
                  aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT));
        }
      }
      grouping.keys().stream()
          .filter(GroupKey.ByValue.class::isInstance)
          .forEach(
              key ->
                  uses.add(
                      new ColumnUse(
                          ((GroupKey.ByValue) key).column(),
                          List.of(),
                          ValueNeed.FEW_KEYS,
                          List.of(),
                          true)));
    }
    return merge(uses);
  }

  public static Collection<ColumnUse> of(RowQuery query) {
    List<ColumnUse> uses = new ArrayList<>(of(query.filter()));
    if (query.top() != null) {
      uses.add(unused(query.top().keys().get(0).column()));
    }
    return merge(uses);
  }

  public static Collection<ColumnUse> of(@Nullable Filter filter) {
    return filter == null ? List.of() : merge(of(filter, Truth.TRUE));
  }

  /** For reading these columns on the rows that the filter selects. */
  public static Collection<ColumnUse> of(@Nullable Filter filter, List<Column> read) {
    return merge(
        Stream.concat(of(filter).stream(), read.stream().map(ColumnUse::ofEachRow)).toList());
  }

  private static ColumnUse ofEachRow(Column column) {
    return new ColumnUse(column, List.of(), ValueNeed.EACH_ROW, List.of(), false);
  }

  private static List<ColumnUse> of(Filter filter, Truth wanted) {
    return Probe.decompose(
        filter,
        wanted,
        new Probe.Combiner<List<ColumnUse>>() {
          @Override
          public List<ColumnUse> probe(Probe probe) {
            return List.of(
                new ColumnUse(
                    probe.column(), List.of(probe), ValueNeed.FEW_KEYS, List.of(), false));
          }

          @Override
          public List<ColumnUse> rows(RowTest test, Truth result) {
            return of(test.condition());
          }

          @Override
          public List<ColumnUse> allOf(List<List<ColumnUse>> parts) {
            return parts.stream().flatMap(List::stream).toList();
          }

          @Override
          public List<ColumnUse> anyOf(List<List<ColumnUse>> parts) {
            return allOf(parts);
          }
        });
  }

  private static List<ColumnUse> of(Operand operand) {
    return operand.inputs().stream()
        .flatMap(
            input ->
                input instanceof Operand.Holds holds
                    ? of(holds.condition()).stream()
                    : input.columns().map(ColumnUse::ofEachRow))
        .toList();
  }

  private static List<ColumnUse> of(GroupKey key, GroupingPass pass) {
    if (key instanceof GroupKey.ByValue value) {
      return List.of(new ColumnUse(value.column(), List.of(), needOf(pass), List.of(), false));
    }
    return key instanceof GroupKey.ByTruth truth
        ? of(truth)
        : key.columns().stream().map(ColumnUse::ofEachRow).toList();
  }

  private static List<ColumnUse> of(GroupKey.ByTruth truth) {
    return Stream.of(Truth.TRUE, Truth.FALSE)
        .filter(wanted -> wanted == Truth.TRUE || truth.unknown() == GroupKey.ByTruth.Unknown.NULL)
        .flatMap(wanted -> of(truth.condition(), wanted).stream())
        .toList();
  }

  private static ValueNeed needOf(GroupingPass pass) {
    if (!pass.folds().isEmpty()
        || pass.keys().stream().filter(key -> !(key instanceof GroupKey.ByTruth)).count() > 1) {
      return ValueNeed.EACH_ROW;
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
                    same.stream().anyMatch(ColumnUse::isKey)))
        .toList();
  }

  /** The reason why one of the aggregates can't take this column, or empty if all can. */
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
        boolean onlyLabels =
            need == ValueNeed.FEW_KEYS
                && probes.stream().allMatch(probe -> LabelListColumn.labelsOf(probe).isPresent());
        yield onlyLabels
            ? Optional.empty()
            : Optional.of("a " + kind + " index only finds the rows that hold a label");
      }
    };
  }
}
