package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Numbers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One walk over the selected rows, which serves all aggregates of a grouping that have the same
 * input. Aggregates that are computed as a {@link Fold} share the walk that has no input. Different
 * inputs get different passes, so their cross product is never formed.
 *
 * @param keys the grouping's keys, then the input if there is one
 * @param counted the positions, in the grouping, of the aggregates that take its value counts
 * @param folded the positions of the aggregates that take its {@code folds}, in the same order
 */
public record GroupingPass(
    List<GroupKey> keys,
    NeededDetail detail,
    List<Integer> counted,
    List<Integer> folded,
    List<Fold> folds) {
  /** {@code isStored} tells whether a column comes from the data files. */
  public static List<GroupingPass> of(Grouping grouping, Predicate<Column> isStored) {
    List<Aggregate> aggregates = grouping.aggregates();
    Map<List<Object>, GroupingPass> passes = new LinkedHashMap<>();
    List<Integer> byValues = new ArrayList<>();
    for (int position = 0; position < aggregates.size(); position++) {
      Optional<Fold> fold = foldOf(aggregates.get(position), grouping, isStored);
      if (fold.isPresent()) {
        passes.merge(
            List.of(grouping.keys()),
            new GroupingPass(
                grouping.keys(),
                NeededDetail.COUNTS,
                List.of(),
                List.of(position),
                List.of(fold.get())),
            GroupingPass::and);
      } else {
        byValues.add(position);
      }
    }
    List<IndexAggregateEvaluator> evaluators =
        byValues.stream().map(aggregates::get).map(IndexAggregateEvaluator::of).toList();
    for (int i = 0; i < evaluators.size(); i++) {
      IndexAggregateEvaluator evaluator = evaluators.get(i);
      // Only a walk over all selected rows at once can stop at an extreme.
      NeededDetail detail =
          evaluator.detail().isExtreme() && !grouping.keys().isEmpty()
              ? NeededDetail.PRESENCE
              : evaluator.detail();
      boolean alone =
          detail.isExtreme()
              && evaluators.stream()
                  .filter(other -> other.input().equals(evaluator.input()))
                  .allMatch(other -> other.detail().isExtreme());
      List<GroupKey> keys =
          Stream.concat(grouping.keys().stream(), evaluator.input().stream()).toList();
      passes.merge(
          alone ? List.of(keys, detail) : List.of(keys),
          new GroupingPass(keys, detail, List.of(byValues.get(i)), List.of(), List.of()),
          GroupingPass::and);
    }
    return passes.isEmpty()
        ? List.of(
            new GroupingPass(
                grouping.keys(), NeededDetail.PRESENCE, List.of(), List.of(), List.of()))
        : List.copyOf(passes.values());
  }

  /**
   * The fold that computes the aggregate, or empty if value counts are to be used. Numbers are
   * folded unless they are an indexed column that is aggregated without groups or only counted: the
   * index already has the count of each key, the NULL rows, and the least and greatest key.
   */
  private static Optional<Fold> foldOf(
      Aggregate aggregate, Grouping grouping, Predicate<Column> isStored) {
    Optional<Fold.Kind> kind = IndexAggregateEvaluator.of(aggregate).fold();
    if (kind.isEmpty()
        || (aggregate.operand() instanceof Operand.Stored
            && !Numbers.fitBits(aggregate.operand().type()))) {
      return Optional.empty();
    }
    boolean onlyCounted =
        grouping.aggregates().stream()
            .noneMatch(
                other ->
                    other.kind() != Aggregate.Kind.COUNT_VALUES
                        && aggregate.operand().equals(other.argument()));
    boolean byIndex =
        aggregate.sketch() == null
            && aggregate.operand() instanceof Operand.Stored plain
            && !isStored.test(plain.column())
            && (grouping.keys().isEmpty() || onlyCounted);
    return byIndex ? Optional.empty() : Optional.of(new Fold(kind.get(), aggregate.operand()));
  }

  private GroupingPass and(GroupingPass other) {
    return new GroupingPass(
        keys,
        detail.and(other.detail),
        concat(counted, other.counted),
        concat(folded, other.folded),
        concat(folds, other.folds));
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
