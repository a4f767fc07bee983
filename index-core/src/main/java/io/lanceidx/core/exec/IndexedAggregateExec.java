package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.aggregate.GroupingPass;
import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Answers an aggregate query on some fragments, as partial rows.
 *
 * <p>For each fragment the filter becomes a mask of live rows, and each aggregate's {@link
 * IndexAggregateEvaluator} folds the values under that mask into partial state. Which columns come
 * from indexes changes only the cost. Nothing is read before the first row is asked for.
 *
 * <p>A final answer is held until the end. If it outgrows its memory, the operator starts over and
 * answers one share of the groups, or of their distinct values, at a time.
 *
 * <p>Groups go by stored value, so -0.0 and 0.0 are two.
 */
public final class IndexedAggregateExec implements Iterator<PartialRow> {

  private static final int COMBINATIONS_PER_CHECK = 1 << 16;

  /** One pass over one group of fragments; its value counts are found when it is reached. */
  private record Step(GroupTable table, GroupingPass pass, Supplier<ValueCountCursor> counts) {}

  private final AggregateQuery query;

  private final ReadContext context;
  private final Supplier<FragmentGrouper> allFragments;
  private final long mostBytes;
  private final Deque<GroupShare> shares = new ArrayDeque<>(List.of(GroupShare.ALL));

  private FragmentGrouper groups;
  private List<GroupTable> tables;
  private List<GroupTable> unfinished;
  private final Deque<Step> steps = new ArrayDeque<>();
  private @Nullable ValueCountCursor counts;
  private Iterator<PartialRow> ready = Collections.emptyIterator();

  /**
   * The caller keeps the context, and closes it.
   *
   * @throws IllegalArgumentException for an aggregate on a column or an index that it can't take
   */
  public IndexedAggregateExec(
      AggregateQuery query, List<FragmentPushdownPlan> plans, ReadContext context) {

    Collection<ColumnUse> uses = ColumnUse.of(query);
    Set<Column> columns = uses.stream().map(ColumnUse::column).collect(Collectors.toSet());
    this.query = query;

    this.context = context;
    this.allFragments = () -> new FragmentGrouper(plans, uses, columns, Reuse.LIKELY, context);
    this.mostBytes =
        query.answer() == AggregateQuery.Answer.FINAL
            ? context.memory().mostCompleteBytes()
            : MemoryBudget.CHUNK_BYTES;
    this.groups = allFragments.get();
    for (ColumnUse use : uses) {
      Optional<String> refusal = use.typeRefusal();
      if (refusal.isPresent()) {
        throw new IllegalArgumentException(refusal.get() + ".");
      }
    }
    this.tables = tablesFor(query, GroupShare.ALL);
    this.unfinished = tables;
  }

  private static List<GroupTable> tablesFor(AggregateQuery query, GroupShare share) {
    return IntStream.range(0, query.groupings().size())
        .mapToObj(
            position ->
                new GroupTable(position, query.groupings().get(position), query.answer(), share))
        .toList();
  }

  /** Drops the current share, and starts on the next one. */
  private void nextShare() {
    shares.remove();
    if (!shares.isEmpty()) {
      steps.clear();
      counts = null;
      groups = allFragments.get();
      tables = tablesFor(query, shares.element());
      unfinished = tables;
    }
  }

  @Override
  public boolean hasNext() {

    while (!ready.hasNext() && !shares.isEmpty()) {
      context.checkCancelled().run();
      if (!steps.isEmpty()) {
        advance(steps.element());
      } else if (groups.hasNext()) {
        start(groups.next());
      } else {
        endPass();
      }
    }
    return ready.hasNext();
  }

  /**
   * No row is emitted before all tables are done, since a share that outgrows its memory starts
   * over.
   */
  private void endPass() {
    unfinished = unfinished.stream().filter(GroupTable::startsNextPass).toList();
    if (unfinished.isEmpty()) {
      ready = tables.stream().flatMap(table -> table.drain().stream()).toList().iterator();
      nextShare();
    } else {
      groups = allFragments.get();
    }
  }

  @Override
  public PartialRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.next();
  }

  private void start(FragmentGroup fragments) {
    FragmentMasks rows = fragments.rowsWhere(query.filter());
    for (GroupTable table : unfinished) {
      for (GroupingPass pass : GroupingPass.of(table.grouping(), fragments::isStored)) {
        steps.add(new Step(table, pass, () -> counts(fragments, rows, pass)));
      }
    }
  }

  private ValueCountCursor counts(FragmentGroup fragments, FragmentMasks rows, GroupingPass pass) {
    return query.filter() == null
            && query.dimensions().isEmpty()
            && pass.keys().isEmpty()
            && pass.folds().isEmpty()
        ? ValueCountCursor.ofRows(
            fragments.fragments().stream().mapToLong(Fragment::liveRows).sum())
        : JoinedCursor.of(fragments, rows, pass, query.dimensions());
  }

  private void advance(Step step) {
    ValueCountCursor open = counts == null ? step.counts().get() : counts;
    counts = open;
    for (int i = 0; i < COMBINATIONS_PER_CHECK; i++) {
      if (!open.next()) {
        counts = null;
        steps.remove();
        return;
      }
      step.table().add(step.pass(), open);
      if (step.table().heapBytes() < mostBytes) {
        continue;
      }
      if (query.answer() != AggregateQuery.Answer.FINAL) {
        ready = step.table().drain().iterator();
        return;
      }
      if (!step.table().putOffValues() && shares.element().canSplit()) {
        shares.addAll(shares.element().split());
        nextShare();
        return;
      }
    }
  }
}
