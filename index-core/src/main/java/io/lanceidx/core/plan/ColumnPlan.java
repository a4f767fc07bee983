package io.lanceidx.core.plan;

import java.util.ArrayList;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.aggregate.ColumnUse;
import java.util.Comparator;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import java.util.List;
import java.util.Optional;
import io.lanceidx.core.Outcome;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.value.Value;

/**
 * The index segments chosen for one column, best first.
 *
 * @param notes why some fragments have none
 */
record ColumnPlan(Column column, List<SegmentChoice> segments, List<String> notes) {
  static ColumnPlan of(ColumnUse use, Snapshot snapshot, List<Fragment> fragments, PlanOptions options) {
    snapshot.table().requireReadable(use.column());
    Optional<String> noIndexes =
        options.indexUse() == PlanOptions.IndexUse.NEVER ? Optional.of("use_scalar_index is false") : snapshot.failedRead();
    if (noIndexes.isPresent()) {
      return new ColumnPlan(use.column(), List.of(), List.of(noIndexes.get()));
    }
    List<SegmentChoice> chosen = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (IndexSegment segment : snapshot.segmentsOn(use.column())) {
      Outcome<SegmentChoice> choice = SegmentChoice.of(segment, use, snapshot, options);
      choice.toOptional().ifPresent(chosen::add);
      choice.refusal().ifPresent(why -> notes.add("index " + segment.name() + " is not used: " + why));
    }
    chosen.sort(Comparator.comparing(choice -> choice.access().binding().kind()));
    long uncovered = fragments.stream().filter(f -> chosen.stream().noneMatch(choice -> choice.segment().covers(f))).count();
    if (uncovered == 0) {
      notes.clear();
    } else if (!chosen.isEmpty()) {
      notes.add(
          "index %s does not cover %d of %d fragments; refresh_indexes adds them"
              .formatted(chosen.get(0).segment().name(), uncovered, fragments.size()));
    } else if (notes.isEmpty()) {
      notes.add("no index on " + use.column() + "; create_index makes one");
    }
    return new ColumnPlan(use.column(), chosen, notes);
  }

  Optional<IndexAccess> accessTo(Fragment fragment) {
    for (SegmentChoice choice : segments) {
      if (choice.segment().covers(fragment)) {
        return Optional.of(choice.accessTo(fragment));
      }
    }
    return Optional.empty();
  }

  /** A bound on the distinct values in the covered fragments. Segments may share no key at all. */
  long mostIndexedValues() {
    return segments.stream().mapToLong(choice -> choice.facts().keys()).sum();
  }

  /** A guess at the distinct values in the whole table: segments and new rows mostly share keys. */
  long likelyValues(long rows) {
    return segments.stream().mapToLong(choice -> choice.facts().keys()).max().orElse(rows);
  }

  /** About how much heap one value takes. */
  long valueBytes() {
    return segments.stream().mapToLong(choice -> choice.facts().keyBytes()).max().orElse(Value.of(0).heapBytes() + column.type().estimatedWidth());
  }
}
