package io.lanceidx.core.verify;

import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import java.io.Serializable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * What comparing an index segment with one fragment's column has shown.
 *
 * @param skipped the offsets that were deleted, and so not compared
 * @param wrong the offsets that the segment has wrong
 */
public record Verdict(RoaringBitmap skipped, RoaringBitmap wrong) implements Serializable {
  /**
   * For a segment that was built from the fragment. No version that has the segment has a row that
   * it lacks.
   */
  public static Verdict ofBuild() {
    return new Verdict(new RoaringBitmap(), new RoaringBitmap());
  }

  static Verdict of(Fragment fragment, ImmutableRoaringBitmap compared, RoaringBitmap wrong) {
    RoaringBitmap skipped =
        ImmutableRoaringBitmap.flip(compared, 0L, fragment.physicalRows()).toRoaringBitmap();
    skipped.runOptimize();
    return new Verdict(skipped, wrong);
  }

  /** How many of some offsets are live in a fragment. */
  static int liveAmong(RoaringBitmap offsets, Fragment fragment, ReadContext context) {
    return offsets.isEmpty()
        ? 0
        : ImmutableRoaringBitmap.andCardinality(
            offsets.toMutableRoaringBitmap(), LiveRows.of(fragment, context));
  }
}
