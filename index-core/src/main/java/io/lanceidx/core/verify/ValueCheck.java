package io.lanceidx.core.verify;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.rows.OpenSegment;
import io.lanceidx.core.rows.StoredRows;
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
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Compares an index of any kind with the stored column. It is the only check that sees a row which
 * is listed once, but under the wrong key.
 *
 * <p>Each row gets the sum of the digests of the keys that it is listed under, which must be that
 * of its value or of its distinct labels. So it holds four bytes a row and no key, and it overlooks
 * a wrong row with a chance of one in four billion.
 */
public final class ValueCheck {
  /**
   * The offsets that were live when they were compared, and those of them that are listed wrongly.
   */
  private record Verdict(ImmutableRoaringBitmap compared, ImmutableRoaringBitmap wrong) {}

  private record Key(FileIdentity index, List<String> dataFiles)
      implements IndexCache.Key<Verdict> {
    @Override
    public long heapBytes(Verdict verdict) {
      return 256 + verdict.compared().getLongSizeInBytes() + verdict.wrong().getLongSizeInBytes();
    }
  }

  private ValueCheck() {}

  public static Set<Fragment> staleFragments(OpenSegment segment) {
    return wrongRows(segment).keySet();
  }

  /** How many live rows are listed wrongly, for each fragment that has any. */
  public static Map<Fragment, Integer> wrongRows(OpenSegment segment) {
    ReadContext context = segment.context();
    Map<Fragment, Integer> wrongRows = new HashMap<>();
    int[][] listed = null;
    for (int slot = 0; slot < segment.fragments().size(); slot++) {
      Fragment fragment = segment.fragments().get(slot);
      ImmutableRoaringBitmap live = LiveRows.of(fragment, context);
      Key key = new Key(segment.index().file(), fragment.dataFiles());
      Verdict verdict = context.cache().find(key, context.metrics());
      if (verdict == null || !verdict.compared().contains(live)) {
        listed = listed == null ? sumListings(segment) : listed;
        verdict = new Verdict(live, compare(segment, fragment, live, listed[slot]));
        context.cache().put(key, verdict);
      }
      int wrong = ImmutableRoaringBitmap.andCardinality(verdict.wrong(), live);
      if (wrong > 0) {
        wrongRows.put(fragment, wrong);
      }
    }
    return wrongRows;
  }

  private static int[][] sumListings(OpenSegment segment) {
    int[][] sums =
        segment.fragments().stream().map(f -> new int[f.physicalRows()]).toArray(int[][]::new);
    boolean labels = !segment.binding().kind().holdsValues();
    ToIntFunction<Value> digestOf = labels ? ValueCheck::labelDigest : ValueCheck::digest;
    segment.forEachListing(digestOf, digest -> (slot, offset) -> sums[slot][offset] += digest);
    return sums;
  }

  private static ImmutableRoaringBitmap compare(
      OpenSegment segment, Fragment fragment, ImmutableRoaringBitmap live, int[] listed) {
    MutableRoaringBitmap wrong = new MutableRoaringBitmap();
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
    return wrong;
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
