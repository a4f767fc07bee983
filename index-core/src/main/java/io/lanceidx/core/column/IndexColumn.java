package io.lanceidx.core.column;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.Kernel;
import io.lanceidx.core.decoded.DecodedIndex;
import io.lanceidx.core.decoded.FragmentOrdinals;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.group.DenseCountTable;
import io.lanceidx.core.group.OrdinalCounter;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.segment.OpenSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.Value;
import io.lanceidx.core.verify.ListingCheck;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A column served by an index that lists each row under its value. Any call may throw {@link
 * UnusableFileException}.
 */
public abstract sealed class IndexColumn implements ColumnSource permits BitmapColumn, BtreeColumn {

  /** Remembers that a query has counted the values of a segment in some fragments. */
  private record CountedKey(FileIdentity file, int firstFragment)
      implements ReadCache.Key<Boolean> {
    @Override
    public long heapBytes(Boolean counted) {
      return 0;
    }
  }

  final OpenSegment segment;
  final Kernel kernel;
  private @Nullable DecodedIndex decoded;
  private @Nullable DecodedIndex sound;
  private @Nullable IntFunction<NumberReader> numbers;

  IndexColumn(OpenSegment segment, Kernel kernel) {
    this.segment = segment;
    this.kernel = kernel == Kernel.POSTINGS_THEN_ORDINALS ? byEarlierUse(segment) : kernel;
  }

  private static Kernel byEarlierUse(OpenSegment segment) {
    CountedKey key = new CountedKey(segment.index().file(), segment.fragments().get(0).id());
    boolean countedBefore = segment.context().cache().find(key, new ReadMetrics()) != null;
    segment.context().cache().put(key, true);
    return countedBefore ? Kernel.ORDINALS : Kernel.POSTINGS;
  }

  /** The source for any kind of index. */
  public static ColumnSource of(OpenSegment segment, Kernel kernel) {
    return switch (segment.binding().kind()) {
      case BITMAP -> new BitmapColumn((BitmapIndex) segment.index(), segment, kernel);
      case BTREE -> new BtreeColumn((BtreeIndex) segment.index(), segment, kernel);
      case LABEL_LIST -> new LabelListColumn(segment);
    };
  }

  /** Reads the whole index. */
  abstract DecodedIndex decode();

  /** Walks the index from one end, and stops there. */
  @Override
  public abstract Value nth(FragmentMasks rows, SortKey.Direction direction, int n);

  /** The fragments in which some live row is not listed exactly once. */
  public final Set<Fragment> staleFragments() {
    boolean decodesWhole =
        kernel == Kernel.ORDINALS
            && !(segment.index() instanceof BitmapIndex bitmap
                && segment.isWalkedByFragment(bitmap));
    return decodesWhole
        ? ListingCheck.staleFragments(segment, () -> decoded().suspects())
        : ListingCheck.staleFragments(segment);
  }

  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    return sound().ordinalsOf(slot);
  }

  @Override
  public final NumberReader numbersOf(int slot, ImmutableRoaringBitmap rows) {
    if (numbers == null) {
      numbers = sound().numbers();
    }
    return numbers.apply(slot);
  }

  @Override
  public ValueCountCursor values(FragmentMasks rows, NeededDetail detail) {
    return switch (detail) {
      case LEAST -> DenseCountTable.ofExtreme(nth(rows, SortKey.Direction.ASC, 1));
      case GREATEST -> DenseCountTable.ofExtreme(nth(rows, SortKey.Direction.DESC, 1));
      case COUNTS -> new DenseCountTable(List.of(sound().keys()), sound().count(rows));
      case PRESENCE -> {
        sound(); // An index must fail before it answers, not halfway through the cursor.
        yield new OrdinalCounter(List.of(this), rows, detail);
      }
    };
  }

  /** Answers a probe from the decoded index. */
  final RowSelection byOrdinals(Probe probe, double likelyShare) {
    segment.hold(sound().keys().size());
    return new OrdinalSelection(probe, this, likelyShare);
  }

  private DecodedIndex sound() {
    if (sound == null) {
      sound = requireSound(decoded());
    }
    return sound;
  }

  /** Decoding shows a stale index whatever the policy, and a row without a key has no ordinal. */
  final DecodedIndex requireSound(DecodedIndex index) {
    for (int slot = 0; slot < index.suspects().size(); slot++) {
      ImmutableRoaringBitmap suspects = index.suspects().get(slot);
      DamagedFileException.check(
          suspects.isEmpty()
              || !ImmutableRoaringBitmap.intersects(
                  suspects, LiveRows.of(segment.fragments().get(slot), segment.context())),
          "it is stale, and lists a row under two keys or under none");
    }
    return index;
  }

  private DecodedIndex decoded() {
    if (decoded == null) {
      decoded = decoded(segment.fragments().size(), this::decode);
    }
    return decoded;
  }

  final DecodedIndex decoded(int slots, Supplier<DecodedIndex> decode) {
    return segment
        .context()
        .cached(new DecodedIndex.Key(segment.index().file(), segment.states(), slots), decode);
  }
}
