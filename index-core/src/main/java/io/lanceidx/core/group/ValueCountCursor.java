package io.lanceidx.core.group;

import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.value.Value;
import java.util.List;

/** A cursor over combinations of values. One may come more than once; its counts then add up. */
public interface ValueCountCursor {
  boolean next();

  Value key(int column);

  /**
   * How many rows hold the combination. The number is exact only if {@link NeededDetail#COUNTS} was
   * asked for; otherwise it just means that some row does.
   */
  long rows();

  /** The result of one of the folds that the cursor was made with, over those rows. */
  default Value folded(int fold) {
    throw new IndexOutOfBoundsException("This cursor has no folds.");
  }

  /** How often each row behind {@link #folded} counts, because a join has repeated it. */
  default long repeats() {
    return 1;
  }

  /** A cursor over no columns: it gives one empty combination, or nothing if there are no rows. */
  static ValueCountCursor ofRows(long rows) {
    return new DenseCountTable(List.of(), new long[] {rows});
  }
}
