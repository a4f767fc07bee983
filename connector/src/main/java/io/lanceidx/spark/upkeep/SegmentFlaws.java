package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.VersionSelector;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Finds the segments that a refresh must build again. It reads a column only in the fragments that
 * a segment's receipt does not vouch for.
 */
record SegmentFlaws(Engine engine, Snapshot snapshot, Map<UUID, Findings> compared) {
  /** For indexes of the kinds that are built here. */
  static SegmentFlaws of(Upkeep upkeep, Snapshot snapshot, List<TableIndex> indexes) {
    return new SegmentFlaws(
        upkeep.engine(),
        snapshot,
        SegmentCheck.whereUnproven(
            upkeep,
            snapshot,
            indexes.stream().flatMap(index -> index.segments().stream()).toList()));
  }

  /** Why the segment can't stay, if it can't. */
  Optional<String> of(IndexSegment segment) {
    if (segment.binding().refusal().isPresent()) {
      return Optional.of("it could not be checked: " + segment.binding().refusal().get());
    }
    Findings found = compared.getOrDefault(segment.uuid(), Findings.NONE).plus(inFooters(segment));
    if (found.damage() != null) {
      return Optional.of("it was damaged: " + found.damage());
    }
    return found.wrongRows() > 0
        ? Optional.of("it was stale in " + found.wrongRows() + " rows")
        : Optional.empty();
  }

  /** Whether a sound segment may stand beside new ones. */
  boolean canBeExtended(IndexSegment segment) {
    boolean vouchedFor = compared.getOrDefault(segment.uuid(), Findings.NONE).unsupported() == null;
    // One that has lost most of its fragments is mostly dead weight.
    boolean lean = 2 * snapshot.fragmentsOf(segment).size() > segment.fragments().size();
    return vouchedFor && lean && !(snapshot.table().stableRowIds() && mayHaveLostRows(segment));
  }

  /**
   * Whether the index may have given up a fragment whose column was rewritten. One of its segments
   * then still lists the old values, which other Lance tools would find as soon as a new segment
   * covers that fragment again.
   */
  boolean mayListOldValues(TableIndex index) {
    int lastCovered =
        index.segments().stream()
            .flatMap(segment -> segment.fragments().stream())
            .reduce(-1, Math::max);
    Set<Integer> seen = new HashSet<>();
    index.segments().stream()
        .max(Comparator.comparingLong(IndexSegment::builtFrom))
        .flatMap(this::sourceOf)
        .ifPresent(then -> then.fragments().forEach(fragment -> seen.add(fragment.id())));
    return index.uncovered().stream()
        .anyMatch(
            fragment ->
                fragment.rewrittenInPlace()
                    || fragment.id() < lastCovered
                    || seen.contains(fragment.id()));
  }

  /**
   * An updated row keeps its stable id, so other Lance tools would find it in the old segment under
   * its old value.
   */
  private boolean mayHaveLostRows(IndexSegment segment) {
    List<Fragment> now = snapshot.fragmentsOf(segment);
    return sourceOf(segment)
        .map(then -> !then.fragmentsOf(segment).equals(now))
        .orElseGet(
            () ->
                now.size() < segment.fragments().size()
                    || now.stream()
                        .anyMatch(fragment -> fragment.liveRows() < fragment.physicalRows()));
  }

  /** The version that the segment was built from, unless it has expired. */
  private Optional<Snapshot> sourceOf(IndexSegment segment) {
    try {
      return Optional.of(
          engine
              .snapshots()
              .load(
                  snapshot.table().location(), new VersionSelector.Numbered(segment.builtFrom())));
    } catch (LanceIdxException expired) {
      return Optional.empty();
    }
  }

  private Findings inFooters(IndexSegment segment) {
    try {
      Index.open(
          engine,
          snapshot.table().location(),
          segment.binding().toOptional().orElseThrow(),
          new ReadMetrics());
      return Findings.NONE;
    } catch (UnusableFileException problem) {
      return Findings.of(problem, segment.name(), snapshot.table());
    }
  }
}
