package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.DistinctValues;
import io.lanceidx.core.aggregate.GroupingPass;
import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.aggregate.PartialState;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The groups of one grouping that have not been emitted yet. */
final class GroupTable {
  private final int position;
  private final int keyCount;
  private final List<IndexAggregateEvaluator> evaluators;
  private final Grouping grouping;
  private final GroupShare share;
  private Map<List<Value>, PartialRow> groups = new HashMap<>();
  private List<PartialRow> rows = new ArrayList<>();

  /** How often a group was looked for since the table was last emptied. */
  private long lookUps;

  /** False once it is seen that groups hardly come again, and may then come in several rows. */
  private boolean merges = true;

  private @Nullable PartialRow last;
  private long heapBytes;

  /** The part of {@code heapBytes} that the sets of distinct counts take. */
  private long distinctBytes;

  private ValueShare counting = ValueShare.ALL;

  /** It ignores the groups outside its share. */
  GroupTable(int position, Grouping grouping, AggregateQuery.Answer answer, GroupShare share) {
    this.share = share;
    this.position = position;
    this.keyCount = grouping.keys().size();
    this.evaluators = grouping.aggregates().stream().map(IndexAggregateEvaluator::of).toList();
    this.grouping = grouping;
    if (keyCount == 0 && answer != AggregateQuery.Answer.WEIGHTED && share.holds(List.of())) {
      groups.computeIfAbsent(List.of(), this::newGroup);
    }
  }

  Grouping grouping() {
    return grouping;
  }

  /** About how much heap the groups take, by the sizes of the keys and values that they hold. */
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
      PartialState state = states.get(pass.counted().get(i));
      boolean isSet = state instanceof DistinctValues;
      if (isSet ? counting.holds(input) : counting.isFirst()) {
        long before = state.heapBytes();
        state.add(input, combination.rows());
        long growth = state.heapBytes() - before;
        heapBytes += growth;
        distinctBytes += isSet ? growth : 0;
      }
    }
    for (int i = 0; i < pass.folded().size() && counting.isFirst(); i++) {
      PartialState state = states.get(pass.folded().get(i));
      heapBytes -= state.heapBytes();
      state.addFolded(combination.folded(i), combination.repeats());
      heapBytes += state.heapBytes();
    }
  }

  /**
   * Leaves some distinct values to a later pass over the rows. False if that would not free much
   * heap.
   */
  boolean putOffValues() {
    if (2 * distinctBytes < heapBytes || !counting.canShrink()) {
      return false;
    }
    counting = counting.shrunk();
    changeSets(set -> set.keepOnly(counting::holds));
    return true;
  }

  /** After a pass over all rows: whether values were put off, so that it needs another. */
  boolean startsNextPass() {
    Optional<ValueShare> next = counting.next();
    if (next.isPresent()) {
      counting = next.get();
      changeSets(DistinctValues::endShare);
    }
    return next.isPresent();
  }

  private void changeSets(Consumer<DistinctValues> change) {
    heapBytes -= distinctBytes;
    distinctBytes = 0;
    for (PartialRow group : rows) {
      for (PartialState state : group.states()) {
        if (state instanceof DistinctValues set) {
          change.accept(set);
          distinctBytes += set.heapBytes();
        }
      }
    }
    heapBytes += distinctBytes;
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
      lookUps++;
      last =
          !share.holds(list)
              ? null
              : merges ? groups.computeIfAbsent(list, this::newGroup) : newGroup(list);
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
    distinctBytes = 0;
    heapBytes = 0;
    List<PartialRow> full = rows;
    merges =
        merges
            && (CostModel.isNarrow(full.size()) || !CostModel.hardlyRepeat(full.size(), lookUps));
    lookUps = 0;
    groups = new HashMap<>();
    rows = new ArrayList<>();
    return full;
  }

  private PartialRow newGroup(List<Value> keys) {
    heapBytes += MemoryBudget.GROUP_OVERHEAD_BYTES;
    for (Value key : keys) {
      heapBytes += key.heapBytes();
    }
    List<PartialState> states = new ArrayList<>(evaluators.size());
    evaluators.forEach(evaluator -> states.add(evaluator.newState()));
    for (PartialState state : states) {
      heapBytes += state.heapBytes();
    }
    rows.add(new PartialRow(position, keys, states));
    return rows.get(rows.size() - 1);
  }
}
