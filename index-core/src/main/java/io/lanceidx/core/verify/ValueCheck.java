package io.lanceidx.core.verify;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.rows.StoredRows;
import io.lanceidx.core.segment.OpenSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32C;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Compares an index of any kind with the stored column. It is the only check that sees a row which
 * is listed once, but under the wrong key.
 *
 * <p>Each row gets the sum of the digests of the keys that it is listed under, which must be that
 * of its value or of its distinct labels. So it holds four bytes a row and no key, and it overlooks
 * a wrong row with a chance of one in four billion.
 */
public final class ValueCheck {
  private record Key(FileIdentity index, int fragment, List<String> dataFiles)
      implements ReadCache.Key<Verdict> {
    @Override
    public long heapBytes(Verdict verdict) {
      return 256 + verdict.skipped().getLongSizeInBytes() + verdict.wrong().getLongSizeInBytes();
    }

    @Override
    public boolean isDear() {
      return true;
    }
  }

  /** Marks a fragment whose column a query has read in place of the index. */
  private record PassedOverKey(Key fragment) implements ReadCache.Key<Boolean> {
    @Override
    public long heapBytes(Boolean passedOver) {
      return 256;
    }

    @Override
    public boolean isDear() {
      return true;
    }
  }

  private ValueCheck() {}

  /** The fragments with a live row that is listed wrongly. */
  public static Set<Fragment> staleFragments(OpenSegment segment) {
    Set<Fragment> stale = new HashSet<>();
    verdicts(segment)
        .forEach(
            (fragment, verdict) -> {
              if (Verdict.liveAmong(verdict.wrong(), fragment, segment.context()) > 0) {
                stale.add(fragment);
              }
            });
    return stale;
  }

  /**
   * Whether a query should read the column instead. Comparing reads the column and the whole index,
   * and so pays only if the index is wanted again. This says yes once, and remembers that.
   */
  public static boolean isPutOff(OpenSegment segment) {
    ReadContext context = segment.context();
    List<PassedOverKey> unseen =
        segment.fragments().stream()
            .map(fragment -> keyOf(segment, fragment))
            .filter(key -> context.cache().find(key, new ReadMetrics()) == null)
            .map(PassedOverKey::new)
            .filter(key -> context.cache().find(key, new ReadMetrics()) == null)
            .toList();
    unseen.forEach(key -> context.cache().put(key, true));
    return !unseen.isEmpty();
  }

  /** For each fragment, one that covers all its live rows. */
  public static Map<Fragment, Verdict> verdicts(OpenSegment segment) {
    ReadContext context = segment.context();
    Map<Fragment, Verdict> verdicts = new HashMap<>();
    int[][] listed = null;
    for (int slot = 0; slot < segment.fragments().size(); slot++) {
      Fragment fragment = segment.fragments().get(slot);
      Key key = keyOf(segment, fragment);
      Verdict verdict = context.cache().find(key, context.metrics());
      if (verdict == null || !isSettled(verdict, fragment, context)) {
        listed = listed == null ? sumListings(segment) : listed;
        verdict = compare(segment, fragment, listed[slot]);
        context.cache().put(key, verdict);
      }
      verdicts.put(fragment, verdict);
    }
    return verdicts;
  }

  /**
   * An earlier version, or a restored one, can have rows that were deleted when it was compared.
   */
  private static boolean isSettled(Verdict verdict, Fragment fragment, ReadContext context) {
    return Verdict.liveAmong(verdict.skipped(), fragment, context) == 0;
  }

  private static Key keyOf(OpenSegment segment, Fragment fragment) {
    return new Key(segment.index().file(), fragment.id(), fragment.dataFiles());
  }

  private static int[][] sumListings(OpenSegment segment) {
    int[][] sums =
        segment.fragments().stream().map(f -> new int[f.physicalRows()]).toArray(int[][]::new);
    boolean labels = !segment.binding().kind().holdsValues();
    ToIntFunction<Value> digestOf = labels ? ValueCheck::labelDigest : ValueCheck::digest;
    segment.forEachListing(digestOf, digest -> (slot, offset) -> sums[slot][offset] += digest);
    return sums;
  }

  private static Verdict compare(OpenSegment segment, Fragment fragment, int[] listed) {
    ImmutableRoaringBitmap live = LiveRows.of(fragment, segment.context());
    RoaringBitmap wrong = new RoaringBitmap();
    boolean labels = !segment.binding().kind().holdsValues();
    new StoredRows(segment.context(), List.of(segment.binding().column()), OptionalInt.empty())
        .forEachValue(
            fragment,
            live,
            (value, offset) -> {
              if (listed[offset] != (labels ? labelsDigest(value) : digest(value))) {
                wrong.add(offset);
              }
            });
    return Verdict.of(fragment, live, wrong);
  }

  private static int labelsDigest(Value list) {
    int sum = 0;
    if (list instanceof Value.Nested labels) {
      for (Value label : new HashSet<>(labels.elements())) {
        sum += labelDigest(label);
      }
    }
    return sum;
  }

  /** Writers differ on whether NULL is a label, and no query asks for it. */
  private static int labelDigest(Value label) {
    return label.isNull() ? 0 : digest(label);
  }

  /** Never 0, which is the sum of a row that is not listed. */
  private static int digest(Value value) {
    long bits;
    if (value instanceof Value.Int64 integer) {
      bits = integer.value();
    } else if (value instanceof Value.Float64 number) {
      bits = Double.doubleToLongBits(number.value());
    } else if (value instanceof Value.Decimal decimal) {
      bits = checksum(decimal.value().unscaledValue().toByteArray());
    } else {
      bits = value instanceof Value.Bytes bytes ? checksum(bytes.value()) : 0x6a09e667f3bcc908L;
    }
    int digest = new SplittableRandom(bits).nextInt();
    return digest == 0 ? 1 : digest;
  }

  private static long checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (long) bytes.length << 32 | crc.getValue();
  }
}
