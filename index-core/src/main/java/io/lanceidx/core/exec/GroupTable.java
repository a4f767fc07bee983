package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.GroupingPass;
import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.aggregate.PartialState;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.group.ValueCountCursor;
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
  private final Grouping grouping;
  private final GroupShare share;
  private Map<List<Value>, PartialRow> groups = new LinkedHashMap<>();
  private @Nullable PartialRow last;
  private long heapBytes;

  /** It ignores the groups outside its share. */
  GroupTable(int position, Grouping grouping, OnNoRows onNoRows, GroupShare share) {
    this.share = share;
    this.position = position;
    this.keyCount = grouping.keys().size();
    this.evaluators = grouping.aggregates().stream().map(IndexAggregateEvaluator::of).toList();
    this.grouping = grouping;
    if (keyCount == 0 && onNoRows == OnNoRows.ONE_ROW && share.holds(List.of())) {
      groups.put(List.of(), newGroup(List.of()));
    }
  }

  Grouping grouping() {
    return grouping;
  }

  /** About how much heap the groups take, without the sets of distinct counts. */
  long heapBytes() {
    return heapBytes;
  }

  /** Feeds the cursor's combination to the aggregates of its pass. */
  void add(GroupingPass pass, ValueCountCursor combination) {
    PartialRow group = groupOf(combination);
    if (group == null) {
      return;
    }
    List<PartialState> states = group.states();
    Value input = pass.keys().size() > keyCount ? combination.key(keyCount) : Value.ofNull();
    for (int i = 0; i < pass.counted().size(); i++) {
      states.get(pass.counted().get(i)).add(input, combination.rows());
    }
    for (int i = 0; i < pass.folded().size(); i++) {
      states.get(pass.folded().get(i)).addFolded(combination.folded(i), combination.repeats());
    }
  }

  /**
   * Combinations come ordered by their keys as a rule, so most belong to the group of the one
   * before.
   */
  private @Nullable PartialRow groupOf(ValueCountCursor combination) {
    if (last == null || !hasKeysOf(last, combination)) {
      Value[] keys = new Value[keyCount];
      Arrays.setAll(keys, combination::key);
      List<Value> list = Arrays.asList(keys);
      last = share.holds(list) ? groups.computeIfAbsent(list, this::newGroup) : null;
    }
    return last;
  }

  private boolean hasKeysOf(PartialRow group, ValueCountCursor combination) {
    for (int key = 0; key < keyCount; key++) {
      if (!group.keys().get(key).equals(combination.key(key))) {
        return false;
      }
    }
    return true;
  }

  /** Hands over the groups, and starts anew. */
  Collection<PartialRow> drain() {
    last = null;
    heapBytes = 0;
    Collection<PartialRow> rows = groups.values();
    groups = new LinkedHashMap<>();
    return rows;
  }

  private PartialRow newGroup(List<Value> keys) {
    heapBytes += MemoryBudget.GROUP_OVERHEAD_BYTES;
    for (Value key : keys) {
      heapBytes += key.heapBytes();
    }
    List<PartialState> states = new ArrayList<>(evaluators.size());
    evaluators.forEach(evaluator -> states.add(evaluator.newState()));
    return new PartialRow(position, keys, states);
  }
}
