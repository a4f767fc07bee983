package io.lanceidx.core.plan;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.index.IndexWarnings;
import io.lanceidx.core.lance.DamagedFileException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The index segments chosen for one column, best first.
 *
 * @param mostValues about how many distinct values it has, erring high
 * @param notes why some fragments have none
 */
record ColumnPlan(List<IndexSegment> segments, long mostValues, List<String> notes) {

  static ColumnPlan of(
      ColumnUse use, Snapshot snapshot, List<Fragment> fragments, PlanOptions options) {
    long rows = snapshot.liveRows();
    if (options.indexUse() == PlanOptions.IndexUse.NEVER) {
      return new ColumnPlan(List.of(), rows, List.of("use_scalar_index is false"));
    }
    List<IndexSegment> chosen = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    long keys = 0;
    for (IndexSegment segment : snapshot.segmentsOn(use.column())) {
      Outcome<Index> index =
          segment.binding().flatMap(binding -> open(binding, use, snapshot.table(), options));
      index
          .refusal()
          .ifPresent(why -> notes.add("index " + segment.name() + " is not used: " + why));
      if (index instanceof Outcome.Accepted<Index> usable) {
        chosen.add(segment);
        keys = Math.max(keys, usable.value().keyCount());
      }
    }
    chosen.sort(
        Comparator.comparing(segment -> segment.binding().toOptional().orElseThrow().kind()));

    List<Fragment> uncovered =
        fragments.stream().filter(f -> chosen.stream().noneMatch(s -> s.covers(f))).toList();
    if (uncovered.isEmpty()) {
      return new ColumnPlan(chosen, keys, List.of());
    }
    if (!chosen.isEmpty()) {
      notes.add(
          "index %s does not cover %d of %d fragments; refresh_indexes adds them"
              .formatted(chosen.get(0).name(), uncovered.size(), fragments.size()));
    } else if (notes.isEmpty()) {
      notes.add("no index on " + use.column() + "; create_index makes one");
    }
    // Appended rows are taken to hold values like those before them.
    return new ColumnPlan(chosen, keys == 0 ? rows : 2 * keys, notes);
  }

  private static Outcome<Index> open(
      IndexBinding binding, ColumnUse use, TableVersion table, PlanOptions options) {
    Optional<String> refusal = use.refusal(binding.kind());
    if (refusal.isPresent()) {
      return Outcome.declined(refusal.get());
    }
    try {
      Index index = Index.open(table.location(), binding, IndexCache.shared(), new ReadMetrics());
      return Outcome.accepted(index)
          .require(
              opened -> CostRule.prefersIndex(opened, binding, use, options),
              "reading the column costs less (see cost_based)");
    } catch (DamagedFileException damage) {
      IndexWarnings.damaged(table, binding, damage);
      return Outcome.declined(damage.getMessage() + "; create_index rebuilds it");
    }
  }

  Optional<IndexBinding> bindingFor(Fragment fragment) {
    for (IndexSegment segment : segments) {
      if (segment.covers(fragment)) {
        return segment.binding().toOptional();
      }
    }
    return Optional.empty();
  }
}
