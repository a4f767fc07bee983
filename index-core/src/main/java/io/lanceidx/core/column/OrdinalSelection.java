package io.lanceidx.core.column;

import io.lanceidx.core.decoded.FragmentOrdinals;
import io.lanceidx.core.decoded.OffsetBatches;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.MaskBuilder;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.Probe;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Answers a probe from ordinals. A key is tested when a candidate row first holds it, so a test
 * that throws does so only for a row that counts.
 */
final class OrdinalSelection implements RowSelection {
  private static final byte ACCEPTED = 1;
  private static final byte REJECTED = 2;

  private final Probe probe;
  private final OrdinalSource column;
  private final double likelyShare;

  /** The verdicts on a dictionary that all fragments share. */
  private byte[] shared = {};

  OrdinalSelection(Probe probe, OrdinalSource column, double likelyShare) {
    this.probe = probe;
    this.column = column;
    this.likelyShare = likelyShare;
  }

  @Override
  public double likelyShare() {
    return likelyShare;
  }

  @Override
  public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
    MaskBuilder mask = new MaskBuilder();
    int[] offsets = new int[OrdinalSource.BATCH_ROWS];
    int[] ordinals = new int[OrdinalSource.BATCH_ROWS];
    for (ImmutableRoaringBitmap left = candidates; !left.isEmpty(); ) {
      FragmentOrdinals fragment = column.ordinalsOf(slot, left);
      byte[] verdicts = verdictsFor(fragment);
      ImmutableRoaringBitmap now = FragmentMasks.below(fragment.end(), left);
      OffsetBatches rows = new OffsetBatches(now, offsets);
      for (int count = rows.next(); count > 0; count = rows.next()) {
        fragment.ordinals().gather(offsets, count, ordinals);
        int kept = 0;
        for (int i = 0; i < count; i++) {
          int key = ordinals[i];
          if (verdicts[key] == 0) {
            verdicts[key] = probe.accepts(fragment.keys().get(key)) ? ACCEPTED : REJECTED;
          }
          offsets[kept] = offsets[i];
          kept += verdicts[key] & ACCEPTED;
        }
        mask.add(offsets, kept);
      }
      left = FragmentMasks.from(fragment.end(), left);
    }
    return mask.build();
  }

  private byte[] verdictsFor(FragmentOrdinals fragment) {
    if (fragment.scope() == FragmentOrdinals.Scope.ONE_FRAGMENT) {
      return new byte[fragment.keys().size()];
    }
    shared = shared.length == 0 ? new byte[fragment.keys().size()] : shared;
    return shared;
  }
}
