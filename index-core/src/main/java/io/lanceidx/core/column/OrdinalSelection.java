package io.lanceidx.core.column;

import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.Selection;
import io.lanceidx.core.rows.Words;
import java.util.function.IntFunction;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Answers a probe from ordinals. A key is tested when a candidate row first holds it, so a test
 * that throws does so only for a row that counts.
 */
final class OrdinalSelection implements Selection {
  private static final byte ACCEPTED = 1;
  private static final byte REJECTED = 2;

  private final Probe probe;
  private final IntFunction<Encoded> fragments;
  private byte[] verdicts = {};

  OrdinalSelection(Probe probe, IntFunction<Encoded> fragments) {
    this.probe = probe;
    this.fragments = fragments;
  }

  @Override
  public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
    Encoded encoded = fragments.apply(slot);
    if (verdicts.length == 0 || encoded.scope() == Encoded.Scope.ONE_FRAGMENT) {
      verdicts = new byte[encoded.keys().size()];
    }
    long[] words = new long[(candidates.last() >>> 6) + 1];
    for (IntIterator offsets = candidates.getIntIterator(); offsets.hasNext(); ) {
      int offset = offsets.next();
      int key = encoded.ordinals().get(offset);
      if (verdicts[key] == 0) {
        verdicts[key] = probe.accepts(encoded.keys().get(key)) ? ACCEPTED : REJECTED;
      }
      words[offset >>> 6] |= (long) (verdicts[key] & ACCEPTED) << offset;
    }
    return Words.toBitmap(words);
  }
}
