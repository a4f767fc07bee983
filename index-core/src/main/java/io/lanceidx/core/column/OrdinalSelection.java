package io.lanceidx.core.column;

import io.lanceidx.core.decoded.FragmentOrdinals;

import io.lanceidx.core.query.Probe;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.mask.BitWords;
import java.util.function.IntFunction;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Answers a probe from ordinals. A key is tested when a candidate row first holds it, so a test
 * that throws does so only for a row that counts.
 */
final class OrdinalSelection implements RowSelection {
  private static final byte ACCEPTED = 1;
  private static final byte REJECTED = 2;

  private final Probe probe;
  private final IntFunction<FragmentOrdinals> fragments;
  /** Kept from fragment to fragment where they share their dictionary. */
  private byte[] kept = {};

  OrdinalSelection(Probe probe, IntFunction<FragmentOrdinals> fragments) {
    this.probe = probe;
    this.fragments = fragments;
  }

  @Override
  public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
    FragmentOrdinals fragment = fragments.apply(slot);
    byte[] verdicts = kept.length == 0 ? new byte[fragment.keys().size()] : kept;
    if (fragment.scope() == FragmentOrdinals.Scope.ALL_FRAGMENTS) {
      kept = verdicts;
    }
    long[] words = new long[(candidates.last() >>> 6) + 1];
    for (IntIterator offsets = candidates.getIntIterator(); offsets.hasNext(); ) {
      int offset = offsets.next();
      int key = fragment.ordinals().get(offset);
      if (verdicts[key] == 0) {
        verdicts[key] = probe.accepts(fragment.keys().get(key)) ? ACCEPTED : REJECTED;
      }
      words[offset >>> 6] |= (long) (verdicts[key] & ACCEPTED) << offset;
    }
    return BitWords.toBitmap(words);
  }
}
