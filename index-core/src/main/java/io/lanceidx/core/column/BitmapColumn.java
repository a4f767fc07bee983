package io.lanceidx.core.column;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.Kernel;
import io.lanceidx.core.decoded.DecodedIndex;
import io.lanceidx.core.decoded.FragmentOrdinals;
import io.lanceidx.core.decoded.IndexDecoder;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.group.DenseCountTable;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.IndexPartReader;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.mask.WordScratch;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.rowid.RowLocator;
import io.lanceidx.core.segment.OpenSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A column served by a bitmap index. Few keys are answered from their postings; many small postings
 * are decoded to ordinals once, since walking them costs more than walking the rows.
 */
final class BitmapColumn extends IndexColumn {
  private final BitmapIndex index;
  private final PostingCursor cursor = new PostingCursor();
  private final WordScratch scratch = new WordScratch();
  private @Nullable DecodedIndex leading;

  BitmapColumn(BitmapIndex index, OpenSegment segment, Kernel kernel) {
    super(segment, kernel);
    this.index = index;
  }

  @Override
  public RowSelection rowsWhere(Probe probe) {
    List<Value> keys = index.keys();
    BitSet accepted = new BitSet();
    try {
      for (int key = 0; key < keys.size(); key++) {
        accepted.set(key, probe.accepts(keys.get(key)));
      }
    } catch (Exception maybeOnAKeyThatNoCandidateHolds) { // Scala throws checked ones undeclared.
      return byOrdinals(probe, 1);
    }
    double share = (double) accepted.cardinality() / Math.max(1, keys.size());
    // Each row is in one posting. So if most keys pass, read those that fail and invert the result.
    boolean most = 2 * accepted.cardinality() > keys.size();
    if (most) {
      accepted.flip(0, keys.size());
    }
    if (!CostModel.unitesPostings(accepted.cardinality(), keys.size(), kernel)) {
      return byOrdinals(probe, share);
    }
    int[] listed = accepted.stream().toArray();
    Optional<List<Posting>> postings = segment.holdPostings(index, listed);
    if (postings.isPresent()) {
      return most
          ? PostingSelection.outside(postings.get(), segment.fragments(), cursor, scratch)
          : PostingSelection.inside(postings.get(), segment.fragments(), cursor, scratch);
    }
    IntFunction<ImmutableRoaringBitmap> rows = segment.union(index, listed);
    return most ? RowSelection.outside(rows) : RowSelection.inside(rows);
  }

  @Override
  public ValueCountCursor values(FragmentMasks rows, NeededDetail detail) {

    if (detail.isExtreme() || kernel == Kernel.ORDINALS || !segment.holdsAddresses()) {
      return super.values(rows, detail);
    }
    return detail == NeededDetail.COUNTS ? counts(rows) : present(rows);
  }

  /**
   * A query that only asks which combinations occur has often seen them all after a few fragments.
   * So the first few fragments are decoded on their own, provided that decoding the rest later
   * would read no posting twice.
   */
  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    int fragmentCount =
        CostModel.fragmentsDecodedAhead(
            segment.fragments().size(), index.bytes(), segment.context().memory());
    if (slot >= fragmentCount || !segment.isWalkedByFragment(index)) {
      return super.ordinalsOf(slot, rows);
    }
    if (leading == null) {
      leading = requireSound(decoded(fragmentCount, () -> decode(fragmentCount)));
    }
    return leading.ordinalsOf(slot);
  }

  private Iterable<IndexPartReader.Chunk<Posting>> allPostings() {
    return index.postings().all(allKeys());
  }

  private int[] allKeys() {
    return IntStream.range(0, (int) index.keyCount()).toArray();
  }

  @Override
  public Value nth(FragmentMasks rows, SortKey.Direction direction, int n) {
    Comparator<Value> order = direction.order();
    long missing = n;
    List<Value> keys = index.keys();
    int[] walk =
        IntStream.range(0, keys.size())
            .filter(key -> !keys.get(key).isNull())
            .boxed()
            .sorted(Comparator.comparing(keys::get, order))
            .mapToInt(Integer::intValue)
            .toArray();
    for (IndexPartReader.Chunk<Posting> chunk : index.postings().oneByOne(walk)) {
      segment.context().checkCancelled().run();
      for (int i = 0; i < chunk.numbers().length; i++) {
        missing -= countUpTo(missing, chunk.parts().get(i), rows);
        if (missing <= 0) {
          return keys.get(chunk.numbers()[i]);
        }
      }
    }
    return Value.ofNull();
  }

  private ValueCountCursor present(FragmentMasks rows) {
    long[] hits = new long[index.keys().size()];
    segment.forEach(
        allPostings(),
        chunk -> {
          for (int i = 0; i < chunk.numbers().length; i++) {
            hits[chunk.numbers()[i]] = countUpTo(1, chunk.parts().get(i), rows);
          }
        });
    return new DenseCountTable(List.of(index.keys()), hits);
  }

  /**
   * How many of the rows the posting holds. It stops once it has found enough, so that the masks of
   * later fragments may never be worked out.
   */
  private long countUpTo(long enough, Posting posting, FragmentMasks rows) {
    if (!segment.holdsAddresses()) {
      return segment.countUpTo(enough, visitor -> cursor.forEachId(posting, visitor), rows);
    }
    long found = 0;
    for (int slot = 0; slot < rows.size() && found < enough; slot++) {
      Fragment fragment = rows.fragment(slot);
      if (posting.touches(fragment) && !rows.get(slot).isEmpty()) {
        found +=
            enough == 1
                ? (cursor.meets(posting, fragment, rows.words(slot)) ? 1 : 0)
                : cursor.countIn(posting, fragment, rows.words(slot));
      }
    }
    return found;
  }

  private ValueCountCursor counts(FragmentMasks rows) {
    long[] counts = new long[index.keys().size()];
    segment.forEach(
        allPostings(),
        chunk -> {
          // Fragment by fragment, which keeps one mask in the processor's cache for all keys.
          for (int slot = 0; slot < rows.size(); slot++) {
            if (!rows.get(slot).isEmpty()) {
              long[] mask = rows.words(slot);
              for (int i = 0; i < chunk.numbers().length; i++) {
                counts[chunk.numbers()[i]] +=
                    cursor.countIn(chunk.parts().get(i), rows.fragment(slot), mask);
              }
            }
          }
        });
    return new DenseCountTable(List.of(index.keys()), counts);
  }

  @Override
  DecodedIndex decode() {
    return decode(segment.fragments().size());
  }

  /** Decodes only the first {@code fragmentCount} fragments. The dictionary still has every key. */
  private DecodedIndex decode(int fragmentCount) {
    List<Value> keys = index.keys();
    IndexDecoder decoded =
        new IndexDecoder(
            segment.fragments().subList(0, fragmentCount), keys.size(), segment.context().memory());
    RowLocator locator = segment.locator();
    LongConsumer add = id -> locator.locate(id, decoded);
    // Nothing reads all postings of a wide index again, unless other tasks have other fragments.
    boolean once = !CostModel.isNarrow(keys.size()) && segment.areAllCovered();
    segment.forEach(
        once ? index.postings().once(allKeys()) : allPostings(),
        chunk -> {
          if (segment.isWalkedByFragment(index)) {
            decodeAddresses(chunk, keys, decoded);
            return;
          }
          for (int i = 0; i < chunk.numbers().length; i++) {
            decoded.startKey(keys.get(chunk.numbers()[i]));
            cursor.forEachId(chunk.parts().get(i), add);
          }
        });
    return decoded.build();
  }

  /** Fragment by fragment, which keeps the scattered writes within one fragment's ordinals. */
  private void decodeAddresses(
      IndexPartReader.Chunk<Posting> chunk, List<Value> keys, IndexDecoder decoded) {
    List<Posting> postings = new ArrayList<>();
    int first = decoded.keyCount();
    for (int i = 0; i < chunk.numbers().length; i++) {
      if (segment.fragments().stream().anyMatch(chunk.parts().get(i)::touches)) {
        postings.add(chunk.parts().get(i));
        decoded.addKey(keys.get(chunk.numbers()[i]));
      }
    }
    for (int next = 0; next < decoded.slots(); next++) {
      int slot = next;
      for (int i = 0; i < postings.size(); i++) {
        int ordinal = first + i;
        cursor.forEachBatch(
            postings.get(i),
            segment.fragments().get(slot),
            (offsets, count) -> decoded.addAll(slot, offsets, count, ordinal));
      }
    }
  }
}
