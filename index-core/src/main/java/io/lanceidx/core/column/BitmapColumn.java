package io.lanceidx.core.column;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.Parts;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.FragmentState;
import io.lanceidx.core.rows.IndexedFragments;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.rows.RowLocator;
import io.lanceidx.core.rows.Selection;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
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
  private static final int MOST_NARROW_KEYS = IndexedFragments.MOST_NARROW_KEYS;

  /** With no more keys than this, postings are mostly dense, and intersect a word at a time. */
  private static final int MOST_DENSE_KEYS = 16;

  private static final int CACHE_BYTES_PER_ROW = 16;

  /** One fragment in this many, from the start, is decoded ahead of the rest. */
  private static final int LEADING_SHARE = 16;

  private record CountedKey(FileIdentity file, List<FragmentState> fragments)
      implements IndexCache.Key<Boolean> {
    @Override
    public long heapBytes(Boolean counted) {
      return 32L * fragments.size();
    }
  }

  private final BitmapIndex index;
  private final PostingCursor cursor = new PostingCursor();
  private @Nullable DecodedIndex leading;

  BitmapColumn(BitmapIndex index, IndexedFragments on) {
    super(on);
    this.index = index;
  }

  @Override
  public Selection rowsWhere(Probe probe) {
    List<Value> keys = index.keys();
    BitSet accepted = new BitSet();
    try {
      for (int key = 0; key < keys.size(); key++) {
        accepted.set(key, probe.accepts(keys.get(key)));
      }
    } catch (Exception maybeOnAKeyThatNoCandidateHolds) { // Scala throws checked ones undeclared.
      return byOrdinals(probe);
    }
    // Each row is in one posting, so the rows of most keys are all but those of the rest.
    boolean most = 2 * accepted.cardinality() > keys.size();
    if (most) {
      accepted.flip(0, keys.size());
    }
    if (accepted.cardinality() > Math.max(MOST_NARROW_KEYS, keys.size() / 8)) {
      return byOrdinals(probe);
    }
    IntFunction<ImmutableRoaringBitmap> rows = on.union(index, accepted.stream().toArray());
    return most ? Selection.outside(rows) : Selection.inside(rows);
  }

  @Override
  public Cells values(Masks rows, Detail detail) {
    if (!on.holdsAddresses() || (isWide() && !detail.isExtreme())) {

      return super.values(rows, detail);
    }
    return switch (detail) {
      case LEAST -> first(rows, ASCENDING);
      case GREATEST -> first(rows, ASCENDING.reversed());
      case PRESENCE -> present(rows);
      case COUNTS -> isWorthDecoding() ? super.values(rows, detail) : counts(rows);
    };
  }

  /**
   * A walk that only asks which combinations occur has often seen them all after a few fragments.
   * So the leading ones are decoded alone, where going on to the rest reads no posting twice.
   */
  @Override
  public Encoded encode(int slot, ImmutableRoaringBitmap rows) {
    int slots = on.fragments().size() / LEADING_SHARE;
    if (slot >= slots || !isWalkedByFragment() || !fitsCache()) {
      return super.encode(slot, rows);
    }
    if (leading == null) {
      leading = requireSound(decoded(slots, () -> decode(slots)));
    }
    return leading.encode(slot);
  }

  private boolean fitsCache() {
    return 4 * index.bytes() <= on.context().cache().capacityBytes();
  }

  /**
   * Probing visits every row of every sparse posting, and counting ordinals at most half of the
   * rows. Decoding costs several probes, so it waits until the index is counted a second time.
   */
  private boolean isWorthDecoding() {
    ReadContext context = on.context();
    if (index.keyCount() <= MOST_DENSE_KEYS
        || on.rows() * CACHE_BYTES_PER_ROW > context.cache().capacityBytes()) {
      return false;
    }
    CountedKey counted = new CountedKey(index.file(), on.states());
    boolean again = context.cache().find(counted, new ReadMetrics()) != null;
    context.cache().put(counted, true);
    return again;
  }

  private boolean isWide() {
    return index.keyCount() > MOST_NARROW_KEYS;
  }

  /** Whether a pass over all postings takes one fragment at a time, and so can leave some out. */
  private boolean isWalkedByFragment() {
    return on.isWalkedByFragment(index);
  }

  private Iterable<Parts.Chunk<Posting>> allPostings() {
    return index.postings().all(allKeys());
  }

  private int[] allKeys() {
    return IntStream.range(0, (int) index.keyCount()).toArray();
  }

  /** Walks the keys in an order, and stops at the first that one of the rows holds. */
  private Cells first(Masks rows, Comparator<Value> order) {
    List<Value> keys = index.keys();
    int[] walk =
        IntStream.range(0, keys.size())
            .filter(key -> !keys.get(key).isNull())
            .boxed()
            .sorted(Comparator.comparing(keys::get, order))
            .mapToInt(Integer::intValue)
            .toArray();
    for (Parts.Chunk<Posting> chunk : index.postings().oneByOne(walk)) {
      on.context().checkCancelled().run();
      for (int i = 0; i < chunk.numbers().length; i++) {
        if (meets(chunk.parts().get(i), rows)) {
          return DenseCells.ofExtreme(keys.get(chunk.numbers()[i]));
        }
      }
    }
    return DenseCells.ofExtreme(Value.ofNull());
  }

  private Cells present(Masks rows) {
    long[] hits = new long[index.keys().size()];
    on.forEach(
        allPostings(),
        chunk -> {
          for (int i = 0; i < chunk.numbers().length; i++) {
            hits[chunk.numbers()[i]] = meets(chunk.parts().get(i), rows) ? 1 : 0;
          }
        });
    return new DenseCells(List.of(index.keys()), hits);
  }

  /** Stops at the first hit, so that the masks of later fragments may never be worked out. */
  private boolean meets(Posting posting, Masks rows) {
    for (int slot = 0; slot < rows.size(); slot++) {
      Fragment fragment = rows.fragment(slot);
      if (posting.touches(fragment)
          && !rows.get(slot).isEmpty()
          && cursor.meets(posting, fragment, rows.words(slot))) {
        return true;
      }
    }
    return false;
  }

  private Cells counts(Masks rows) {
    long[] counts = new long[index.keys().size()];
    on.forEach(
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
    return new DenseCells(List.of(index.keys()), counts);
  }

  @Override
  DecodedIndex decode() {
    return decode(on.fragments().size());
  }

  /** The ordinals of the first fragments, with the dictionary of all. */
  private DecodedIndex decode(int slots) {
    List<Value> keys = index.keys();
    Decoder decoded = new Decoder(on.fragments().subList(0, slots), keys.size());
    RowLocator locator = on.locator();
    LongConsumer add = id -> locator.locate(id, decoded);
    // Nothing reads all postings of a wide index again, unless other tasks have other fragments.
    boolean once = isWide() && on.areAllCovered();
    on.forEach(
        once ? index.postings().once(allKeys()) : allPostings(),
        chunk -> {
          if (isWalkedByFragment()) {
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
  private void decodeAddresses(Parts.Chunk<Posting> chunk, List<Value> keys, Decoder decoded) {
    List<Posting> postings = new ArrayList<>();
    int first = decoded.keyCount();
    for (int i = 0; i < chunk.numbers().length; i++) {
      if (on.fragments().stream().anyMatch(chunk.parts().get(i)::touches)) {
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
            on.fragments().get(slot),
            (offsets, count) -> decoded.addAll(slot, offsets, count, ordinal));
      }
    }
  }
}
