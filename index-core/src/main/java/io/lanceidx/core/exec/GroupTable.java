package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.aggregate.PartialState;
import io.lanceidx.core.aggregate.Pass;
import io.lanceidx.core.column.Cells;
import io.lanceidx.core.query.AggregateQuery.OnNoRows;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The groups of one grouping that have not been emitted yet. */
final class GroupTable {
  private final int position;
  private final int keyCount;
  private final List<IndexAggregateEvaluator> evaluators;
  private final List<Pass> passes;
  private Map<List<Value>, PartialRow> groups = new LinkedHashMap<>();
  private @Nullable PartialRow last;

  GroupTable(int position, Grouping grouping, OnNoRows onNoRows) {
    this.position = position;
    this.keyCount = grouping.keys().size();
    this.evaluators = grouping.aggregates().stream().map(IndexAggregateEvaluator::of).toList();
    this.passes = Pass.of(grouping);
    if (keyCount == 0 && onNoRows == OnNoRows.ONE_ROW) {
      groups.put(List.of(), newGroup(List.of()));
    }
  }

  List<Pass> passes() {
    return passes;
  }

  int size() {
    return groups.size();
  }

  /** Feeds the cursor's cell to the aggregates of its pass. */
  void add(Pass pass, Cells cell) {
    List<PartialState> states = groupOf(cell).states();
    Value input = pass.keys().size() > keyCount ? cell.key(keyCount) : Value.ofNull();
    for (int i = 0; i < pass.aggregates().size(); i++) {
      states.get(pass.aggregates().get(i)).add(input, cell.rows());
    }
  }

  /** Cells come ordered by their keys as a rule, so most belong to the group of the one before. */
  private PartialRow groupOf(Cells cell) {
    if (last == null || !hasKeysOf(last, cell)) {
      Value[] keys = new Value[keyCount];
      Arrays.setAll(keys, cell::key);
      last = groups.computeIfAbsent(Arrays.asList(keys), this::newGroup);
    }
    return last;
  }

  private boolean hasKeysOf(PartialRow group, Cells cell) {
    for (int key = 0; key < keyCount; key++) {
      if (!group.keys().get(key).equals(cell.key(key))) {
        return false;
      }
    }
    return true;
  }

  /** Hands over the groups, and starts anew. */
  Collection<PartialRow> drain() {
    last = null;
    Collection<PartialRow> rows = groups.values();
    groups = new LinkedHashMap<>();
    return rows;
  }

  private PartialRow newGroup(List<Value> keys) {
    List<PartialState> states = new ArrayList<>(evaluators.size());
    evaluators.forEach(evaluator -> states.add(evaluator.newState()));
    return new PartialRow(position, keys, states);
  }
}
