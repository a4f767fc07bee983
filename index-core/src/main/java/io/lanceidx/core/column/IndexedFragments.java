package io.lanceidx.core.column;

import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.index.Parts;
import io.lanceidx.core.rows.FragmentState;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.rows.RowLocator;
import io.lanceidx.core.rows.Words;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** An index segment and the fragments that it is read for. */
final class IndexedFragments {
  private final IndexBinding binding;
  private final Index index;
  private final List<Fragment> fragments;
  private final ReadContext context;
  private @Nullable RowLocator locator;

  IndexedFragments(
      IndexBinding binding, Index index, List<Fragment> fragments, ReadContext context) {
    this.binding = binding;
    this.index = index;
    this.fragments = fragments;
    this.context = context;
  }

  Index index() {
    return index;
  }

  List<Fragment> fragments() {
    return fragments;
  }

  ReadContext context() {
    return context;
  }

  long rows() {
    return fragments.stream().mapToLong(Fragment::physicalRows).sum();
  }

  /** Whether these are all the fragments that the segment covers. */
  boolean areAllCovered() {
    return rows() == binding.rows();
  }

  List<FragmentState> states() {
    return FragmentState.of(fragments, binding.rowIds());
  }

  RowLocator locator() {
    if (locator == null) {
      locator = RowLocator.of(binding, index.file(), fragments, context);
    }
    return locator;
  }

  /** Whether a posting's entry for a fragment is that fragment's offsets, as it stands. */
  boolean holdsAddresses() {
    return locator() instanceof RowLocator.ByAddress;
  }

  /** Empty {@link Words} for each fragment. */
  long[][] emptyWords() {
    return fragments.stream().map(Words::empty).toArray(long[][]::new);
  }

  /** Takes row ids, and sets the bits of their rows. */
  LongConsumer marking(long[][] words) {
    RowLocator rows = locator();
    RowLocator.RowSink mark = (slot, offset) -> Words.set(words[slot], offset);
    return id -> rows.locate(id, mark);
  }

  /** Visits the chunks of an index's parts, checking for cancellation before each. */
  <T> void forEach(Iterable<Parts.Chunk<T>> chunks, Consumer<Parts.Chunk<T>> visitor) {
    for (Parts.Chunk<T> chunk : chunks) {
      context.checkCancelled().run();
      visitor.accept(chunk);
    }
  }

  /** For each fragment, the offsets in any of the postings. */
  IntFunction<ImmutableRoaringBitmap> union(BitmapIndex bitmap, int[] keys) {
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
    return slot -> Words.toBitmap(words[slot]);
  }
}
