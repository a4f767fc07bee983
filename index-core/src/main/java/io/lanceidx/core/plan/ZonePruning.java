package io.lanceidx.core.plan;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.index.ZoneMap;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.mask.OffsetRanges;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.RowTest;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.verify.Proofs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Finds, from zone maps, the offsets at which a filter can be true. It uses a map only for the
 * fragments that it is proven to match.
 */
final class ZonePruning {
  private record Trusted(IndexSegment segment, ZoneMap zones, Set<Integer> unproven) {}

  private final Snapshot snapshot;
  private final Filter filter;
  private final Map<Column, List<Trusted>> maps = new HashMap<>();
  private final List<String> notes = new ArrayList<>();

  /** {@code stored} are the filter's columns that some fragment reads from its data files. */
  ZonePruning(Engine engine, Snapshot snapshot, Filter filter, List<Column> stored) {
    this.snapshot = snapshot;
    this.filter = filter;
    for (Column column : stored) {
      snapshot.segmentsOn(column).stream()
          .filter(IndexSegment::prunesScans)
          .forEach(segment -> open(engine, segment, column));
    }
  }

  private void open(Engine engine, IndexSegment segment, Column column) {
    try {
      Trusted map =
          new Trusted(
              segment,
              ZoneMap.open(engine, snapshot.table().location(), segment.uuid(), column),
              Proofs.unprovenFragments(engine, snapshot, segment));
      if (!map.unproven().isEmpty()) {
        notes.add(ColumnPlan.withoutProof(segment));
      }
      maps.computeIfAbsent(column, any -> new ArrayList<>()).add(map);
    } catch (UnusableFileException problem) {
      notes.add("zone map " + segment.name() + " is not used: " + problem.getMessage());
    }
  }

  List<String> notes() {
    return notes;
  }

  /** Null if no offset of the fragment is ruled out. */
  @Nullable OffsetRanges candidates(Fragment fragment) {
    if (maps.isEmpty()) {
      return null;
    }
    ImmutableRoaringBitmap all = new OffsetRanges(List.of(0, fragment.physicalRows())).toBitmap();
    ImmutableRoaringBitmap kept =
        Probe.decompose(
            filter,
            Truth.TRUE,
            new Probe.Combiner<ImmutableRoaringBitmap>() {
              @Override
              public ImmutableRoaringBitmap probe(Probe probe) {
                return candidates(fragment, probe).orElse(all);
              }

              @Override
              public ImmutableRoaringBitmap rows(RowTest test, Truth wanted) {
                return all;
              }

              @Override
              public ImmutableRoaringBitmap allOf(List<ImmutableRoaringBitmap> parts) {
                return parts.stream()
                    .reduce(all, (left, right) -> ImmutableRoaringBitmap.and(left, right));
              }

              @Override
              public ImmutableRoaringBitmap anyOf(List<ImmutableRoaringBitmap> parts) {
                return ImmutableRoaringBitmap.or(parts.iterator());
              }
            });
    return kept.getCardinality() == fragment.physicalRows() ? null : OffsetRanges.of(kept);
  }

  private Optional<ImmutableRoaringBitmap> candidates(Fragment fragment, Probe probe) {
    return probe.filter().mayThrow() || probe.likelyLateValues().isPresent()
        ? Optional.empty()
        : maps.getOrDefault(probe.column(), List.of()).stream()
            .filter(
                map -> map.segment().covers(fragment) && !map.unproven().contains(fragment.id()))
            .findFirst()
            .flatMap(map -> map.zones().candidates(fragment, probe));
  }
}
