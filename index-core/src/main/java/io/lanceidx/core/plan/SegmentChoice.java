package io.lanceidx.core.plan;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CheckDepth;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.cost.IndexFacts;
import io.lanceidx.core.cost.Kernel;
import io.lanceidx.core.cost.ValueNeed;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.index.IndexWarnings;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.verify.Proofs;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * An index segment that can serve a query, and how it would.
 *
 * @param unproven the fragments that nothing proves it to match
 * @param withoutProof how it serves those
 */
record SegmentChoice(
    IndexSegment segment,
    Index index,
    IndexFacts facts,
    IndexAccess access,
    Estimate estimate,
    boolean beatsColumn,
    Set<Integer> unproven,
    IndexAccess withoutProof) {
  /** Remembers, on the driver, that a query has counted the values of a segment. */
  private record CountedKey(UUID segment) implements IndexCache.Key<Boolean> {
    @Override
    public long heapBytes(Boolean counted) {
      return 0;
    }
  }

  /** Reads the footers of several segments at once, where each costs requests. */
  static void prefetch(TableLocation table, List<IndexSegment> segments) {
    if (segments.size() > 1 && table.store() != TableLocation.Store.LOCAL) {
      Prefetch.all(
          segments.stream()
              .flatMap(segment -> segment.binding().toOptional().stream())
              .<Runnable>map(
                  binding ->
                      () -> Index.open(table, binding, IndexCache.shared(), new ReadMetrics()))
              .toList(),
          () -> {});
    }
  }

  /** Reads the segment's footers and perhaps its keys, and asks the cost model. */
  static Outcome<SegmentChoice> of(
      IndexSegment segment, ColumnUse use, Snapshot snapshot, PlanOptions options) {
    return segment
        .binding()
        .flatMap(
            binding -> {
              Optional<String> refusal = use.refusal(binding.kind());
              try {
                return refusal.isPresent()
                    ? Outcome.declined(refusal.get())
                    : choose(segment, binding, use, snapshot, options);
              } catch (UnusableFileException problem) {
                IndexWarnings.unusable(snapshot.table(), binding, problem);
                return Outcome.declined(
                    problem.getMessage()
                        + (problem instanceof DamagedFileException
                            ? "; create_index rebuilds it"
                            : ""));
              }
            });
  }

  private static Outcome<SegmentChoice> choose(
      IndexSegment segment,
      IndexBinding binding,
      ColumnUse use,
      Snapshot snapshot,
      PlanOptions options) {
    Index index =
        Index.open(snapshot.table().location(), binding, IndexCache.shared(), new ReadMetrics());
    boolean weighed =
        options.indexUse() == PlanOptions.IndexUse.BY_COST
            && !CostModel.isAlwaysUsed(binding.kind(), index.bytes());
    ValueNeed need = use.need();
    double probed =
        weighed && need == ValueNeed.FEW_KEYS
            ? Math.min(1, use.probes().stream().mapToDouble(index::shareRead).sum())
            : 1;
    IndexFacts facts =
        new IndexFacts(binding, index.bytes(), index.keyCount(), index.keyBytes(), probed);
    Kernel kernel =
        options
            .costs()
            .kernelFor(facts, need, need == ValueNeed.COUNTS && wasCountedBefore(segment));
    CheckDepth check = options.verification().depthFor(facts, need);
    CostModel costs = options.costs();
    Estimate estimate = costs.fromIndex(facts, need, kernel, check);
    boolean beatsColumn =
        !weighed
            || costs.prefersIndex(
                estimate, costs.fromStorage(binding.column(), binding.rows(), facts.keys()));
    Set<Integer> unproven =
        !beatsColumn || options.verification() == Verification.NEVER || check.readsColumn()
            ? Set.of()
            : Proofs.unprovenFragments(snapshot, segment);
    CheckDepth comparison =
        options.indexUse() == PlanOptions.IndexUse.ALWAYS
            ? CheckDepth.VALUES
            : CostModel.checkWithoutProof(binding.rows());
    return Outcome.accepted(
        new SegmentChoice(
            segment,
            index,
            facts,
            new IndexAccess(binding, kernel, check),
            estimate,
            beatsColumn,
            unproven,
            new IndexAccess(binding, kernel, comparison)));
  }

  private static boolean wasCountedBefore(IndexSegment segment) {
    CountedKey key = new CountedKey(segment.uuid());
    boolean before = IndexCache.shared().find(key, new ReadMetrics()) != null;
    IndexCache.shared().put(key, true);
    return before;
  }

  /** For a fragment that the segment covers. */
  IndexAccess accessTo(Fragment fragment) {
    return unproven.contains(fragment.id()) ? withoutProof : access;
  }
}
