package io.lanceidx.core.aggregate;

import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One walk over the selected rows, which serves all aggregates of a grouping that have one input.
 * Different inputs get different passes, so their cross product is never formed.
 *
 * @param keys the grouping's keys, then the input if there is one
 * @param aggregates the positions, in the grouping, of those that it serves
 */
public record GroupingPass(List<GroupKey> keys, NeededDetail detail, List<Integer> aggregates) {

  public static List<GroupingPass> of(Grouping grouping) {
    Map<List<Object>, GroupingPass> passes = new LinkedHashMap<>();
    List<IndexAggregateEvaluator> evaluators =
        grouping.aggregates().stream().map(IndexAggregateEvaluator::of).toList();
    for (int position = 0; position < evaluators.size(); position++) {
      IndexAggregateEvaluator evaluator = evaluators.get(position);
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
          new GroupingPass(keys, detail, List.of(position)),
          GroupingPass::and);
    }
    return passes.isEmpty()
        ? List.of(new GroupingPass(grouping.keys(), NeededDetail.PRESENCE, List.of()))
        : List.copyOf(passes.values());
  }

  private GroupingPass and(GroupingPass other) {
    return new GroupingPass(
        keys,
        detail.and(other.detail),
        Stream.concat(aggregates.stream(), other.aggregates.stream()).toList());
  }
}
