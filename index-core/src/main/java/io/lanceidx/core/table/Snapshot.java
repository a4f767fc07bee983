package io.lanceidx.core.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A table version with its fragments and indexes. It stays on the driver.
 *
 * @param plainColumns those whose stored values need no interpretation, as a dictionary's or a
 *     blob's do
 * @param properties Lance's settings of the table, and what users have said of it
 * @param memWal present if writers may keep rows beside the table, in a write-ahead log
 * @param failedRead why {@code segments} may be incomplete: a file could not be read just now
 */
public record Snapshot(
    TableVersion table,
    List<Fragment> fragments,
    List<IndexSegment> segments,
    Set<String> plainColumns,
    Map<String, String> properties,
    Optional<MemWal> memWal,
    Optional<String> failedRead) {

  /**
   * What the manifest says of a MemWAL, and what waits in it.
   *
   * @param primaryKey a newer row takes the place of any that has the same values here
   * @param merged by shard, the last generation that is in the table
   * @param unmerged empty where a version was asked for, since they belong to none
   */
  public record MemWal(
      List<Column> primaryKey, Map<String, Long> merged, List<Generation> unmerged) {}

  public Snapshot {
    fragments = List.copyOf(fragments);
    segments = List.copyOf(segments);
  }

  /** The table's rows are those of its fragments only if there are none of these. */
  public List<Generation> unmerged() {
    return memWal.map(MemWal::unmerged).orElse(List.of());
  }

  public Snapshot withUnmerged(List<Generation> generations) {
    return new Snapshot(
        table,
        fragments,
        segments,
        plainColumns,
        properties,
        memWal.map(log -> new MemWal(log.primaryKey(), log.merged(), generations)),
        failedRead);
  }

  /**
   * Just these of its fragments. It has no indexes, since what is known of one is kept by version.
   */
  public Snapshot limitedTo(List<Fragment> some) {
    return new Snapshot(table, some, List.of(), plainColumns, properties, memWal, failedRead);
  }

  public long liveRows() {
    return fragments.stream().mapToLong(Fragment::liveRows).sum();
  }

  public List<IndexSegment> segmentsOn(Column column) {
    return segments.stream()
        .filter(segment -> segment.column().equals(Optional.of(column)))
        .toList();
  }

  /** Those that it covers and that are still in the table. */
  public List<Fragment> fragmentsOf(IndexSegment segment) {
    return fragments.stream().filter(segment::covers).toList();
  }
}
