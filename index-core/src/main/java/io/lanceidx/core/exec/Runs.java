package io.lanceidx.core.exec;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.column.ColumnSource;
import io.lanceidx.core.column.IndexColumn;
import io.lanceidx.core.column.LabelListColumn;
import io.lanceidx.core.index.IndexWarnings;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.Route;
import io.lanceidx.core.rows.IndexedFragments;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.verify.Verification;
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

/**
 * Cuts a partition into {@link Run}s, opening and verifying each one's indexes when it is reached.
 * A fragment loses an index that is stale or damaged before any of its rows is answered.
 */
final class Runs implements Iterator<Run> {
  private record Pending(List<Fragment> fragments, List<IndexBinding> bindings) {}

  private final Map<Column, ColumnUse> uses = new HashMap<>();
  private final Set<Column> deciding;
  private final Verification verification;
  private final ReadContext context;
  private final Deque<Pending> pending = new ArrayDeque<>();

  /** Reads nothing. Throws if an index is bound to a column that it can't serve. */
  Runs(
      List<FragmentPushdownPlan> plans,
      Collection<ColumnUse> uses,
      Set<Column> deciding,
      Verification verification,
      ReadContext context) {
    uses.forEach(use -> this.uses.put(use.column(), use));
    this.deciding = deciding;
    this.verification = verification;
    this.context = context;
    Map<List<IndexBinding>, List<Fragment>> alike = new LinkedHashMap<>();
    for (FragmentPushdownPlan plan : plans) {
      alike.computeIfAbsent(plan.bindings(), any -> new ArrayList<>()).add(plan.fragment());
    }
    alike.forEach((bindings, fragments) -> cut(fragments, needed(bindings)));
  }

  private List<IndexBinding> needed(List<IndexBinding> bindings) {
    List<IndexBinding> needed =
        bindings.stream().filter(b -> uses.containsKey(b.column())).toList();
    for (IndexBinding binding : needed) {
      Optional<String> refusal = useOf(binding).refusal(binding.kind());
      if (refusal.isPresent()) {
        throw new IllegalArgumentException(
            "Index '%s' can't serve this query: %s. Leave it unbound to scan the column."
                .formatted(binding.name(), refusal.get()));
      }
    }
    return needed;
  }

  private void cut(List<Fragment> fragments, List<IndexBinding> bindings) {
    long mostRows = PlanOptions.rowsPerRun(context.cache().capacityBytes());
    int first = 0;
    long rows = 0;
    for (int i = 0; i < fragments.size(); i++) {
      rows += fragments.get(i).physicalRows();
      if (rows >= mostRows || i + 1 == fragments.size()) {
        pending.add(new Pending(fragments.subList(first, i + 1), bindings));
        first = i + 1;
        rows = 0;
      }
    }
  }

  @Override
  public boolean hasNext() {
    return !pending.isEmpty();
  }

  @Override
  public Run next() {
    while (true) {
      context.checkCancelled().run();
      Optional<Run> run = open(pending.remove());
      if (run.isPresent()) {
        return run.get();
      }
    }
  }

  /** The run, or nothing if an index failed and the fragments were queued anew. */
  private Optional<Run> open(Pending run) {
    Map<IndexBinding, ColumnSource> indexes = new HashMap<>();
    for (IndexBinding binding : run.bindings()) {
      try {
        IndexedFragments on = new IndexedFragments(binding, run.fragments(), context);
        Set<Fragment> stale =
            verification.staleFragments(on, useOf(binding).readsAllKeys() ? 1 : 0);
        if (!stale.isEmpty()) {
          IndexWarnings.stale(context.table(), binding);
          return requeue(run, binding, stale);
        }
        indexes.put(
            binding, binding.kind().holdsValues() ? IndexColumn.of(on) : new LabelListColumn(on));
      } catch (UnusableFileException damage) {
        context.data().requireVersionExists();
        IndexWarnings.unusable(context.table(), binding, damage);
        return requeue(run, binding, Set.copyOf(run.fragments()));
      }
    }
    Route route = new FragmentPushdownPlan(run.fragments().get(0), run.bindings()).route(deciding);
    return Optional.of(new Run(run.fragments(), indexes, route, context));
  }

  private Optional<Run> requeue(Pending run, IndexBinding failed, Set<Fragment> without) {
    List<Fragment> scanned = run.fragments().stream().filter(without::contains).toList();
    List<Fragment> sound = run.fragments().stream().filter(f -> !without.contains(f)).toList();
    pending.push(
        new Pending(scanned, run.bindings().stream().filter(b -> !b.equals(failed)).toList()));
    if (!sound.isEmpty()) {
      pending.push(new Pending(sound, run.bindings()));
    }
    return Optional.empty();
  }

  private ColumnUse useOf(IndexBinding binding) {
    return requireNonNull(uses.get(binding.column()));
  }
}
