package io.lanceidx.core.column;

import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.Selection;
import java.util.List;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** One column of a list of fragments, which are numbered by their slot in it. Not thread-safe. */
public interface ColumnSource {
  /** The rows that the probe asks for. All index files are read before this returns. */
  Selection rowsWhere(Probe probe);

  /** The values of at least these live rows of one fragment. */
  Encoded encode(int slot, ImmutableRoaringBitmap rows);

  /** The values that the rows hold, in at least the detail asked for. */
  default Cells values(Masks rows, Detail detail) {
    return new Tally(List.of(this), rows, detail);
  }
}
