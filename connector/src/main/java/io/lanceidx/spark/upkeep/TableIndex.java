package io.lanceidx.spark.upkeep;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.verify.Proofs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An index as users know it: all the segments of one name. */
record TableIndex(Snapshot snapshot, String name, List<IndexSegment> segments) {
  /** In the order of their names. */
  static List<TableIndex> of(Snapshot snapshot) {
    return snapshot.segments().stream()
        .collect(groupingBy(IndexSegment::name, TreeMap::new, toList()))
        .entrySet()
        .stream()
        .map(named -> new TableIndex(snapshot, named.getKey(), named.getValue()))
        .toList();
  }

  Optional<Column> column() {
    return segments.get(0).column();
  }

  @Nullable String columnName() {
    return column().map(Column::toString).orElse(null);
  }

  String type() {
    return segments.get(0).type();
  }

  /** Present if it is of a type that is read and built here. */
  Optional<IndexKind> kind() {
    return IndexKind.named(type());
  }

  boolean isKnownToLance() {
    return segments.stream().allMatch(IndexSegment::knownToLance);
  }

  /** Why the manifest rules it out for queries. */
  Optional<String> refusal() {
    return segments.stream().flatMap(segment -> segment.binding().refusal().stream()).findFirst();
  }

  /**
   * Whether queries would use it, but have no proof that it matches all the rows that it covers.
   */
  boolean isUnproven(Engine engine) {
    return segments.stream()
        .anyMatch(
            segment ->
                segment.isRead() && !Proofs.unprovenFragments(engine, snapshot, segment).isEmpty());
  }

  List<Fragment> uncovered() {
    return snapshot.fragments().stream()
        .filter(fragment -> segments.stream().noneMatch(segment -> segment.covers(fragment)))
        .toList();
  }

  long uncoveredRows() {
    return uncovered().stream().mapToLong(Fragment::liveRows).sum();
  }

  /** The share of the live rows that it covers; 1 for a table without rows. */
  double coverage() {
    long rows = snapshot.liveRows();
    return rows == 0 ? 1 : (double) (rows - uncoveredRows()) / rows;
  }

  /** Those of all its segments together. */
  Findings findingsIn(Map<UUID, Findings> bySegment) {
    return segments.stream()
        .map(segment -> bySegment.getOrDefault(segment.uuid(), Findings.NONE))
        .reduce(Findings.NONE, Findings::plus);
  }
}
