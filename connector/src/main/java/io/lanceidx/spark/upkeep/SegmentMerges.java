package io.lanceidx.spark.upkeep;

import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Keeps the number of an index's segments logarithmic. The segments of one build form a run. A
 * refresh builds its new rows together with every run that is less than twice as large, smallest
 * first. Runs of 8, 2 and 1 million rows and another million so become runs of 8 and 4 million, and
 * each row is indexed only a logarithmic number of times.
 */
final class SegmentMerges {
  private SegmentMerges() {}

  /** The segments that stay as they are. One of half the limit or more always does. */
  static List<IndexSegment> keptOf(Snapshot snapshot, List<IndexSegment> sound, int mostRows) {
    ToLongFunction<IndexSegment> rowsOf =
        segment -> snapshot.fragmentsOf(segment).stream().mapToLong(Fragment::physicalRows).sum();
    ToLongFunction<List<IndexSegment>> rowsOfRun = run -> run.stream().mapToLong(rowsOf).sum();
    List<List<IndexSegment>> runs =
        sound.stream()
            .filter(segment -> 2 * rowsOf.applyAsLong(segment) < mostRows)
            .collect(Collectors.groupingBy(IndexSegment::builtFrom))
            .values()
            .stream()
            .sorted(Comparator.comparingLong(rowsOfRun))
            .toList();
    long building =
        snapshot.fragments().stream().mapToLong(Fragment::physicalRows).sum()
            - rowsOfRun.applyAsLong(sound);
    List<IndexSegment> kept = new ArrayList<>(sound);
    for (List<IndexSegment> run : runs) {
      if (rowsOfRun.applyAsLong(run) < 2 * building) {
        building += rowsOfRun.applyAsLong(run);
        kept.removeAll(run);
      }
    }
    return kept;
  }
}
