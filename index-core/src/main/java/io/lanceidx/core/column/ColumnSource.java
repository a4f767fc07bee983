package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.group.OrdinalCounter;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * One column of the fragments that a task answers together. A fragment's slot is its position in
 * the list of those fragments. Not thread-safe.
 */
public interface ColumnSource extends OrdinalSource, NumberSource {
  /** The rows that the probe asks for. All index files are read before this returns. */
  RowSelection rowsWhere(Probe probe);

  /** The values that the rows hold, in at least the detail asked for. */
  default ValueCountCursor values(FragmentMasks rows, NeededDetail detail) {
    return new OrdinalCounter(List.of(this), rows, detail);
  }

  /**
   * The value of the {@code n}th of the rows, from 1, if those that are not NULL are sorted. NULL
   * if they are fewer.
   */
  default Value nth(FragmentMasks rows, SortKey.Direction direction, int n) {
    LeadingValues leaders = new LeadingValues(direction, n);
    for (ValueCountCursor counts = values(rows, NeededDetail.COUNTS); counts.next(); ) {
      leaders.add(counts.key(0), counts.rows());
    }
    return leaders.nth();
  }
}
