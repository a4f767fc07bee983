package io.lanceidx.core.segment;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.index.BtreePage;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.index.IndexPartReader;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.rowid.FragmentState;
import io.lanceidx.core.rowid.RowLocator;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * An index segment and the fragments that it is read for. A fragment's slot is its place in their
 * list.
 */
public final class OpenSegment {

  private final IndexBinding binding;
  private final Index index;
  private final List<Fragment> fragments;
  private final ReadContext context;
  private @Nullable RowLocator locator;
  private long keptBytes;

  /** Opens the segment. */
  public OpenSegment(IndexBinding binding, List<Fragment> fragments, ReadContext context) {
    this.binding = binding;
    this.index = context.open(binding);
    this.fragments = fragments;
    this.context = context;
  }

  public IndexBinding binding() {
    return binding;
  }

  public Index index() {
    return index;
  }

  public List<Fragment> fragments() {
    return fragments;
  }

  public ReadContext context() {
    return context;
  }

  public long rows() {
    return fragments.stream().mapToLong(Fragment::physicalRows).sum();
  }

  /** Whether these are all the fragments that the segment covers. */
  public boolean areAllCovered() {
    return rows() == binding.rows();
  }

  public List<FragmentState> states() {
    return FragmentState.of(fragments, binding.rowIds());
  }

  public RowLocator locator() {
    if (locator == null) {
      locator = RowLocator.of(binding, index.file(), fragments, context);
    }
    return locator;
  }

  /** Whether the index's row ids are the rows' present addresses, and so need no translation. */
  public boolean holdsAddresses() {
    return locator() instanceof RowLocator.ByAddress;
  }

  /** Whether a pass over all postings takes one fragment at a time, and so can leave some out. */
  public boolean isWalkedByFragment(BitmapIndex bitmap) {
    return CostModel.isNarrow(bitmap.keyCount()) && holdsAddresses();
  }

  /**
   * Visits every row that the index lists, key by key, and holds no key.
   *
   * @param digest what is kept of a key
   * @param sinkFor takes the rows of the key with that digest
   */
  public void forEachListing(ToIntFunction<Value> digest, IntFunction<RowLocator.RowSink> sinkFor) {
    Runnable walk =
        switch (binding.kind()) {
          case BITMAP, LABEL_LIST -> () -> forEachListing((BitmapIndex) index, digest, sinkFor);
          case BTREE -> () -> forEachListing((BtreeIndex) index, digest, sinkFor);
        };
    walk.run();
  }

  private void forEachListing(
      BtreeIndex btree, ToIntFunction<Value> digest, IntFunction<RowLocator.RowSink> sinkFor) {
    RowLocator rows = locator();
    forEach(
        btree.pages().all(IntStream.range(0, btree.summaries().size()).toArray()),
        chunk -> {
          for (BtreePage page : chunk.parts()) {
            for (int key = 0; key < page.keys().size(); key++) {
              RowLocator.RowSink sink = sinkFor.apply(digest.applyAsInt(page.keys().get(key)));
              page.forEachId(key, id -> rows.locate(id, sink));
            }
          }
        });
  }

  private void forEachListing(
      BitmapIndex bitmap, ToIntFunction<Value> digest, IntFunction<RowLocator.RowSink> sinkFor) {
    RowLocator rows = locator();
    IntStream.Builder keys = IntStream.builder();
    bitmap.forEachKey(key -> keys.add(digest.applyAsInt(key)));
    int[] digests = keys.build().toArray();
    PostingCursor cursor = new PostingCursor();
    forEach(
        bitmap.postings().all(IntStream.range(0, digests.length).toArray()),
        chunk -> {
          for (int i = 0; i < chunk.numbers().length; i++) {
            RowLocator.RowSink sink = sinkFor.apply(digests[chunk.numbers()[i]]);
            cursor.forEachId(chunk.parts().get(i), id -> rows.locate(id, sink));
          }
        });
  }

  /**
   * Compresses the words that answer a probe. A filter holds the answers to all its probes at once.
   *
   * @throws UnsupportedFileException once this index's answers take too much of the heap
   */
  public IntFunction<ImmutableRoaringBitmap> keep(long[][] words) {
    List<MutableRoaringBitmap> rows = Arrays.stream(words).map(BitWords::toBitmap).toList();
    hold(rows.stream().mapToLong(MutableRoaringBitmap::getLongSizeInBytes).sum());
    return rows::get;
  }

  /**
   * Counts bytes that a probe's answer holds until the filter is done. Throws as {@link #keep}
   * does.
   */
  public void hold(long bytes) {
    keptBytes += bytes;
    UnsupportedFileException.require(
        keptBytes <= context.memory().mostScratchBytes(),
        "the answers to this filter's many tests would take too much of the heap");
  }

  /** Empty {@link BitWords} for each fragment. */
  public long[][] emptyWords() {
    return fragments.stream().map(BitWords::empty).toArray(long[][]::new);
  }

  /**
   * How many of the ids, which {@code ids} hands to its visitor, are those of the rows; at most
   * {@code enough}.
   */
  public long countUpTo(long enough, Consumer<LongConsumer> ids, FragmentMasks rows) {
    long[] found = {0};
    RowLocator.RowSink test =
        (slot, offset) -> found[0] += found[0] < enough && rows.get(slot).contains(offset) ? 1 : 0;
    ids.accept(id -> locator().locate(id, test));
    return found[0];
  }

  /** Takes row ids, and sets the bits of their rows. */
  public LongConsumer marking(long[][] words) {
    RowLocator rows = locator();
    RowLocator.RowSink mark = (slot, offset) -> BitWords.set(words[slot], offset);
    return id -> rows.locate(id, mark);
  }

  /** Visits the chunks of an index's parts, checking for cancellation before each. */
  public <T> void forEach(
      Iterable<IndexPartReader.Chunk<T>> chunks, Consumer<IndexPartReader.Chunk<T>> visitor) {
    for (IndexPartReader.Chunk<T> chunk : chunks) {
      context.checkCancelled().run();
      visitor.accept(chunk);
    }
  }

  /**
   * The postings, to be held until the filter is done. Empty if their ids are not addresses, or if
   * they take more of the heap than is left for this index's answers; {@link #union} then takes
   * less.
   */
  public Optional<List<Posting>> holdPostings(BitmapIndex bitmap, int[] keys) {
    long room = context.memory().mostScratchBytes() / 2 - keptBytes;
    if (!holdsAddresses()
        || (double) bitmap.bytes() * keys.length / (double) Math.max(1, bitmap.keyCount())
            > (double) room) {
      return Optional.empty();
    }
    List<Posting> postings = new ArrayList<>();
    long bytes = 0;
    for (IndexPartReader.Chunk<Posting> chunk : bitmap.postings().all(keys)) {
      context.checkCancelled().run();
      postings.addAll(chunk.parts());
      bytes += chunk.parts().stream().mapToLong(Posting::heapBytes).sum();
      if (bytes > room) {
        return Optional.empty();
      }
    }
    hold(bytes);
    return Optional.of(postings);
  }

  /** For each fragment, the offsets in any of the postings. */
  public IntFunction<ImmutableRoaringBitmap> union(BitmapIndex bitmap, int[] keys) {
    if (keys.length == 1 && holdsAddresses()) {
      Posting posting = bitmap.postings().all(keys).iterator().next().parts().get(0);
      return slot -> posting.offsetsIn(fragments.get(slot));
    }
    long[][] words = emptyWords();
    PostingCursor cursor = new PostingCursor();
    forEach(
        bitmap.postings().all(keys),
        chunk -> {
          if (!holdsAddresses()) {
            chunk.parts().forEach(posting -> cursor.forEachId(posting, marking(words)));
            return;
          }
          for (int slot = 0; slot < words.length; slot++) {
            for (Posting posting : chunk.parts()) {
              cursor.addTo(posting, fragments.get(slot), words[slot]);
            }
          }
        });
    return keep(words);
  }
}
