package io.lanceidx.core.table;

import java.util.List;
import java.util.Optional;

/** A table version with its fragments and indexes. It stays on the driver. */
public record Snapshot(TableVersion table, List<Fragment> fragments, List<IndexSegment> segments) {
  public Snapshot {
    fragments = List.copyOf(fragments);
    segments = List.copyOf(segments);
  }

  public long liveRows() {
    return fragments.stream().mapToLong(Fragment::liveRows).sum();
  }

  public List<IndexSegment> segmentsOn(Column column) {
    return segments.stream().filter(on -> on.column().equals(Optional.of(column))).toList();
  }
}
