package io.lanceidx.core.column;

import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.mask.WordScratch;
import io.lanceidx.core.mask.WordSelection;
import io.lanceidx.core.table.Fragment;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * The rows in some postings of a bitmap whose row ids are addresses, or all other rows. The
 * postings are united for one fragment at a time, when that fragment is reached.
 */
final class PostingSelection implements WordSelection {
  private final List<Posting> postings;
  private final List<Fragment> fragments;

  /** All ones if the rows outside the postings are wanted. */
  private final long flip;

  private final PostingCursor cursor;
  private final WordScratch scratch;
  private final RowSelection alone;

  private PostingSelection(
      List<Posting> postings,
      List<Fragment> fragments,
      PostingCursor cursor,
      WordScratch scratch,
      long flip) {
    this.scratch = scratch;
    this.postings = postings;
    this.fragments = fragments;
    this.cursor = cursor;
    this.flip = flip;
    // One posting is intersected where it lies.
    IntFunction<ImmutableRoaringBitmap> first =
        slot -> postings.get(0).offsetsIn(fragments.get(slot));
    this.alone =
        postings.size() != 1
            ? RowSelection.allOf(List.of(this))
            : flip == 0 ? RowSelection.inside(first) : RowSelection.outside(first);
  }

  static RowSelection inside(
      List<Posting> postings, List<Fragment> fragments, PostingCursor cursor, WordScratch scratch) {
    return new PostingSelection(postings, fragments, cursor, scratch, 0);
  }

  static RowSelection outside(
      List<Posting> postings, List<Fragment> fragments, PostingCursor cursor, WordScratch scratch) {
    return new PostingSelection(postings, fragments, cursor, scratch, -1);
  }

  @Override
  public Fragment fragment(int slot) {
    return fragments.get(slot);
  }

  @Override
  public WordScratch scratch() {
    return scratch;
  }

  @Override
  public void narrow(int slot, long[] rows, long[] listed) {
    Arrays.fill(listed, 0);
    postings.forEach(posting -> cursor.addTo(posting, fragment(slot), listed));
    for (int word = 0; word < rows.length; word++) {
      rows[word] &= listed[word] ^ flip;
    }
  }

  /**
   * From the postings' sizes alone: a sparse one takes two bytes a row, and a dense one has more
   * rows than that.
   */
  @Override
  public OptionalLong estimatedMatches(int slot, ImmutableRoaringBitmap candidates) {
    long listed = postings.stream().mapToLong(posting -> posting.bytesIn(fragment(slot))).sum() / 2;
    return OptionalLong.of(flip == 0 ? listed : fragment(slot).physicalRows() - listed);
  }

  @Override
  public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
    return alone.among(slot, candidates);
  }

  @Override
  public long countAmong(int slot, ImmutableRoaringBitmap candidates) {
    return alone.countAmong(slot, candidates);
  }
}
