package io.lanceidx.core.plan;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.index.IndexWarnings;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Value;
import io.lanceidx.core.verify.Provenance;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * The index segments chosen for one column, best first.
 *
 * @param doubtful for each segment, the fragments whose present values it may not have seen
 * @param valueBytes about how much heap one of its values takes
 * @param mostValues about how many distinct values it has, erring high
 * @param notes why some fragments have none
 */
record ColumnPlan(
    List<IndexSegment> segments,
    Map<UUID, Set<Integer>> doubtful,
    long mostValues,
    long valueBytes,
    List<String> notes) {

  static ColumnPlan of(
      ColumnUse use, Snapshot snapshot, List<Fragment> fragments, PlanOptions options) {
    long rows = snapshot.liveRows();
    long valueBytes = Value.of(0).heapBytes() + use.column().type().estimatedWidth();
    Optional<String> noIndexes =
        options.indexUse() == PlanOptions.IndexUse.NEVER
            ? Optional.of("use_scalar_index is false")
            : snapshot.failedRead();
    if (noIndexes.isPresent()) {
      return new ColumnPlan(List.of(), Map.of(), rows, valueBytes, List.of(noIndexes.get()));
    }
    Map<UUID, Set<Integer>> doubtful = new HashMap<>();
    List<IndexSegment> chosen = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    long keys = 0;
    for (IndexSegment segment : snapshot.segmentsOn(use.column())) {
      Outcome<Index> index =
          segment
              .binding()
              .flatMap(binding -> open(binding, segment, use, snapshot, options, doubtful));
      index
          .refusal()
          .ifPresent(why -> notes.add("index " + segment.name() + " is not used: " + why));
      if (index instanceof Outcome.Accepted<Index> usable) {
        chosen.add(segment);
        keys = Math.max(keys, usable.value().keyCount());
        valueBytes = Math.max(valueBytes, usable.value().keyBytes());
      }
    }
    chosen.sort(
        Comparator.comparing(segment -> segment.binding().toOptional().orElseThrow().kind()));

    List<Fragment> uncovered =
        fragments.stream().filter(f -> chosen.stream().noneMatch(s -> s.covers(f))).toList();
    if (uncovered.isEmpty()) {
      return new ColumnPlan(chosen, doubtful, keys, valueBytes, List.of());
    }
    if (!chosen.isEmpty()) {
      notes.add(
          "index %s does not cover %d of %d fragments; refresh_indexes adds them"
              .formatted(chosen.get(0).name(), uncovered.size(), fragments.size()));
    } else if (notes.isEmpty()) {
      notes.add("no index on " + use.column() + "; create_index makes one");
    }
    // Appended rows are taken to hold values like those before them.
    return new ColumnPlan(chosen, doubtful, keys == 0 ? rows : 2 * keys, valueBytes, notes);
  }

  private static Outcome<Index> open(
      IndexBinding binding,
      IndexSegment segment,
      ColumnUse use,
      Snapshot snapshot,
      PlanOptions options,
      Map<UUID, Set<Integer>> doubtful) {
    TableVersion table = snapshot.table();
    Optional<String> refusal = use.refusal(binding.kind());
    if (refusal.isPresent()) {
      return Outcome.declined(refusal.get());
    }
    try {
      Index index = Index.open(table.location(), binding, IndexCache.shared(), new ReadMetrics());
      doubtful.put(segment.uuid(), Provenance.doubtfulFragments(snapshot, segment));
      return Outcome.accepted(index)
          .require(
              opened -> CostRule.prefersIndex(opened, binding, use, options),
              "reading the column costs less (see cost_based)");
    } catch (UnusableFileException damage) {
      IndexWarnings.unusable(table, binding, damage);
      return Outcome.declined(
          damage.getMessage()
              + (damage instanceof DamagedFileException ? "; create_index rebuilds it" : ""));
    }
  }

  Optional<IndexBinding> bindingFor(Fragment fragment) {
    for (IndexSegment segment : segments) {
      if (segment.covers(fragment)) {
        boolean inDoubt = doubtful.getOrDefault(segment.uuid(), Set.of()).contains(fragment.id());
        return segment
            .binding()
            .toOptional()
            .map(
                binding ->
                    inDoubt ? binding.withRisk(IndexBinding.Risk.MAY_HOLD_OLD_VALUES) : binding);
      }
    }
    return Optional.empty();
  }
}
