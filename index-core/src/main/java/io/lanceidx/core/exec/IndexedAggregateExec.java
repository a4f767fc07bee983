package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.aggregate.Pass;
import io.lanceidx.core.column.Cells;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.verify.Verification;
import java.util.ArrayDeque;
import java.util.ArrayList;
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
import org.jspecify.annotations.Nullable;

/**
 * Answers an aggregate query on some fragments, as partial rows.
 *
 * <p>For each fragment the filter becomes a mask of live rows, and each aggregate's {@link
 * IndexAggregateEvaluator} folds the values under that mask into partial state. Which columns come
 * from indexes changes only the cost. Nothing is read before the first row is asked for.
 *
 * <p>Groups go by stored value, so -0.0 and 0.0 are two.
 */
public final class IndexedAggregateExec implements Iterator<PartialRow> {
  /** How far the operator merges its own rows. */
  public enum Merge {
    /** Memory is bounded, and so a group may come in several rows. */
    PARTIAL(1 << 16),
    /** Each group comes in one row, and all are held until the end. */
    COMPLETE(Integer.MAX_VALUE);

    private final int mostGroups;

    Merge(int mostGroups) {
      this.mostGroups = mostGroups;
    }
  }

  private static final int CELLS_PER_CHECK = 1 << 16;

  /** One pass over one run; its cells are found when it is reached. */
  private record Step(GroupTable table, Pass pass, Supplier<Cells> cells) {}

  private final @Nullable Filter filter;
  private final Merge merge;
  private final ReadContext context;
  private final Runs runs;
  private final List<GroupTable> tables = new ArrayList<>();
  private final Deque<Step> steps = new ArrayDeque<>();
  private @Nullable Cells cells;
  private Iterator<PartialRow> ready = Collections.emptyIterator();
  private boolean finished;

  /** With the default verification, and one row a group. */
  public IndexedAggregateExec(
      AggregateQuery query, List<FragmentPushdownPlan> plans, ReadContext context) {
    this(query, plans, Verification.AUTO, Merge.COMPLETE, context);
  }

  /**
   * The caller keeps the context, and closes it.
   *
   * @throws IllegalArgumentException for an aggregate on a column or an index that it can't take
   */
  public IndexedAggregateExec(
      AggregateQuery query,
      List<FragmentPushdownPlan> plans,
      Verification verification,
      Merge merge,
      ReadContext context) {
    Collection<ColumnUse> uses = ColumnUse.of(query);
    Set<Column> columns = uses.stream().map(ColumnUse::column).collect(Collectors.toSet());
    this.filter = query.filter();
    this.merge = merge;
    this.context = context;
    this.runs = new Runs(plans, uses, columns, verification, context);
    for (ColumnUse use : uses) {
      Optional<String> refusal = use.typeRefusal();
      if (refusal.isPresent()) {
        throw new IllegalArgumentException(refusal.get() + ".");
      }
    }
    query
        .groupings()
        .forEach(grouping -> tables.add(new GroupTable(tables.size(), grouping, query.onNoRows())));
  }

  @Override
  public boolean hasNext() {
    while (!ready.hasNext() && !finished) {
      context.checkCancelled().run();
      if (!steps.isEmpty()) {
        advance(steps.element());
      } else if (runs.hasNext()) {
        start(runs.next());
      } else {
        ready = tables.stream().flatMap(table -> table.drain().stream()).toList().iterator();
        finished = true;
      }
    }
    return ready.hasNext();
  }

  @Override
  public PartialRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.next();
  }

  private void start(Run run) {
    Masks rows = run.rowsWhere(filter);
    for (GroupTable table : tables) {
      for (Pass pass : table.passes()) {
        steps.add(new Step(table, pass, () -> cells(run, rows, pass)));
      }
    }
  }

  private Cells cells(Run run, Masks rows, Pass pass) {
    return filter == null && pass.keys().isEmpty()
        ? Cells.ofRows(run.fragments().stream().mapToLong(Fragment::liveRows).sum())
        : new KeyCells(run, rows, pass.keys(), pass.detail());
  }

  private void advance(Step step) {
    Cells open = cells == null ? step.cells().get() : cells;
    cells = open;
    for (int i = 0; i < CELLS_PER_CHECK; i++) {
      if (!open.next()) {
        cells = null;
        steps.remove();
        return;
      }
      step.table().add(step.pass(), open);
      if (step.table().size() >= merge.mostGroups) {
        ready = step.table().drain().iterator();
        return;
      }
    }
  }
}
