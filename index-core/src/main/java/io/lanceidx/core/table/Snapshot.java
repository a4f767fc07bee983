package io.lanceidx.core.table;

import java.util.List;
import java.util.Optional;

/**
 * A table version with its fragments and indexes. It stays on the driver.
 *
 * @param hasMemWal whether a streaming writer keeps rows beside the table, which are not read
 * @param failedRead why {@code segments} may be incomplete: a file could not be read just now
 */
public record Snapshot(
    TableVersion table,
    List<Fragment> fragments,
    List<IndexSegment> segments,
    boolean hasMemWal,
    Optional<String> failedRead) {
  public static final String MEM_WAL_NOTE =
      "the table has a MemWAL (Lance's write-ahead log), and rows that are not yet merged from it are not read";

  public Snapshot {
    fragments = List.copyOf(fragments);
    segments = List.copyOf(segments);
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
