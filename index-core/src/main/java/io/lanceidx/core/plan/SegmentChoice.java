package io.lanceidx.core.plan;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CheckDepth;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.cost.IndexFacts;
import io.lanceidx.core.cost.Kernel;
import io.lanceidx.core.cost.ValueNeed;
import io.lanceidx.core.engine.Engine;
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

  /** Reads the footers of several segments at once, where each costs requests. */
  static void prefetch(Engine engine, TableLocation table, List<IndexSegment> segments) {
    if (segments.size() > 1 && table.store() != TableLocation.Store.LOCAL) {
      Prefetch.all(
          segments.stream()
              .flatMap(segment -> segment.binding().toOptional().stream())
              .<Runnable>map(binding -> () -> Index.open(engine, table, binding, new ReadMetrics()))
              .toList(),
          () -> {});
    }
  }

  /** Reads the segment's footers and perhaps its keys, and asks the cost model. */
  static Outcome<SegmentChoice> of(
      Engine engine, IndexSegment segment, ColumnUse use, Snapshot snapshot, PlanOptions options) {
    return segment
        .binding()
        .flatMap(
            binding -> {
              Optional<String> refusal = use.refusal(binding.kind());
              try {
                return refusal.isPresent()
                    ? Outcome.declined(refusal.get())
                    : choose(engine, segment, binding, use, snapshot, options);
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
      Engine engine,
      IndexSegment segment,
      IndexBinding binding,
      ColumnUse use,
      Snapshot snapshot,
      PlanOptions options) {
    Index index = Index.open(engine, snapshot.table().location(), binding, new ReadMetrics());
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
    Kernel kernel = options.costs().kernelFor(facts, need);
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
            : Proofs.unprovenFragments(engine, snapshot, segment);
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

  /** For a fragment that the segment covers. */
  IndexAccess accessTo(Fragment fragment) {
    return unproven.contains(fragment.id()) ? withoutProof : access;
  }
}
