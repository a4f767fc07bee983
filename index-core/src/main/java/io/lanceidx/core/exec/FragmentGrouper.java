package io.lanceidx.core.exec;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.column.ColumnSource;
import io.lanceidx.core.column.IndexColumn;
import io.lanceidx.core.cost.CheckDepth;
import io.lanceidx.core.index.IndexWarnings;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.plan.IndexAccess;
import io.lanceidx.core.plan.Route;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.segment.OpenSegment;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.verify.ValueCheck;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Cuts a task's fragments into {@link FragmentGroup}s, and opens and checks each group's indexes
 * when it is reached. A fragment loses an index that is stale or damaged before any of its rows is
 * answered.
 */
final class FragmentGrouper implements Iterator<FragmentGroup> {
  private record Pending(List<Fragment> fragments, List<IndexAccess> indexes) {}

  private final Map<Column, ColumnUse> uses = new HashMap<>();
  private final Map<Fragment, ImmutableRoaringBitmap> zones = new HashMap<>();
  private final Set<Column> deciding;
  private final Reuse reuse;
  private final ReadContext context;
  private final Deque<Pending> pending = new ArrayDeque<>();

  /**
   * Reads nothing. Throws if an index is bound to a column that it can't serve.
   *
   * @param deciding the columns by which a fragment's route is named
   */
  FragmentGrouper(
      List<FragmentPushdownPlan> plans,
      Collection<ColumnUse> uses,
      Set<Column> deciding,
      Reuse reuse,
      ReadContext context) {
    this.reuse = reuse;
    uses.forEach(use -> this.uses.put(use.column(), use));
    this.deciding = deciding;
    this.context = context;
    Map<List<IndexAccess>, List<Fragment>> alike = new LinkedHashMap<>();
    for (FragmentPushdownPlan plan : plans) {
      alike.computeIfAbsent(plan.indexes(), any -> new ArrayList<>()).add(plan.fragment());
      if (plan.zones() != null) {
        zones.put(plan.fragment(), plan.zones().toBitmap());
      }
    }
    alike.forEach((indexes, fragments) -> cut(fragments, needed(indexes)));
  }

  private List<IndexAccess> needed(List<IndexAccess> indexes) {
    List<IndexAccess> needed =
        indexes.stream().filter(index -> uses.containsKey(index.column())).toList();
    for (IndexAccess index : needed) {
      Optional<String> refusal =
          requireNonNull(uses.get(index.column())).refusal(index.binding().kind());
      if (refusal.isPresent()) {
        throw new IllegalArgumentException(
            "Index '%s' can't serve this query: %s. Leave it unbound to scan the column."
                .formatted(index.binding().name(), refusal.get()));
      }
    }
    return needed;
  }

  private void cut(List<Fragment> fragments, List<IndexAccess> indexes) {
    // The values check holds four bytes for each row, where other work holds a few bits.
    boolean compares = indexes.stream().anyMatch(index -> index.check().readsColumn());
    Fragment.inGroupsOf(
            compares ? context.memory().rowsCompared() : context.memory().rowsTogether(), fragments)
        .forEach(group -> pending.add(new Pending(group, indexes)));
  }

  @Override
  public boolean hasNext() {
    return !pending.isEmpty();
  }

  @Override
  public FragmentGroup next() {
    while (true) {
      context.checkCancelled().run();
      Optional<FragmentGroup> group = open(pending.remove());
      if (group.isPresent()) {
        return group.get();
      }
    }
  }

  /** The group, or nothing if an index failed and the fragments were queued anew. */
  private Optional<FragmentGroup> open(Pending group) {
    Map<IndexBinding, ColumnSource> sources = new HashMap<>();
    for (IndexAccess index : group.indexes()) {
      try {
        OpenSegment segment = new OpenSegment(index.binding(), group.fragments(), context);
        if (index.check() == CheckDepth.VALUES_ON_REUSE && ValueCheck.isPutOff(segment)) {
          return requeue(group, index, Set.copyOf(group.fragments()));
        }
        ColumnSource source = IndexColumn.of(segment, index.kernel());
        Set<Fragment> stale =
            switch (index.check()) {
              case NONE -> Set.of();
              case LISTING -> ((IndexColumn) source).staleFragments();
              case VALUES, VALUES_ON_REUSE -> ValueCheck.staleFragments(segment);
            };
        if (!stale.isEmpty()) {
          IndexWarnings.stale(context.table(), index.binding());
          return requeue(group, index, stale);
        }
        sources.put(index.binding(), source);
      } catch (UnusableFileException problem) {
        context.data().requireVersionExists();
        IndexWarnings.unusable(context.table(), index.binding(), problem);
        return requeue(group, index, Set.copyOf(group.fragments()));
      }
    }
    Route route =
        new FragmentPushdownPlan(group.fragments().get(0), group.indexes()).route(deciding);
    return Optional.of(new FragmentGroup(group.fragments(), zones, sources, route, reuse, context));
  }

  private Optional<FragmentGroup> requeue(
      Pending group, IndexAccess failed, Set<Fragment> without) {
    List<Fragment> scanned = group.fragments().stream().filter(without::contains).toList();
    List<Fragment> sound = group.fragments().stream().filter(f -> !without.contains(f)).toList();
    pending.push(
        new Pending(
            scanned, group.indexes().stream().filter(index -> !index.equals(failed)).toList()));
    if (!sound.isEmpty()) {
      pending.push(new Pending(sound, group.indexes()));
    }
    return Optional.empty();
  }
}
