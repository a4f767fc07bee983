package io.lanceidx.core.rows;

import io.lanceidx.core.table.Fragment;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A set of offsets for each of some fragments, which are numbered by their slot in the list. A mask
 * is worked out when it is first asked for, so a walk that stops early pays for few.
 */
public final class Masks {
  private final List<Fragment> fragments;
  private final IntFunction<ImmutableRoaringBitmap> compute;

  /** Counts a mask without making it, where that is cheaper. */
  private final @Nullable IntToLongFunction counter;

  private final @Nullable ImmutableRoaringBitmap[] masks;
  private final long[] @Nullable [] words;

  public Masks(List<Fragment> fragments, IntFunction<ImmutableRoaringBitmap> compute) {
    this(fragments, compute, null);
  }

  private Masks(
      List<Fragment> fragments,
      IntFunction<ImmutableRoaringBitmap> compute,
      @Nullable IntToLongFunction counter) {
    this.counter = counter;
    this.fragments = fragments;
    this.compute = compute;
    this.masks = new ImmutableRoaringBitmap[fragments.size()];
    this.words = new long[fragments.size()][];
  }

  /** The rows that are not deleted. */
  public static Masks live(List<Fragment> fragments, ReadContext context) {
    return new Masks(fragments, slot -> LiveRows.of(fragments.get(slot), context));
  }

  public int size() {
    return fragments.size();
  }

  public Fragment fragment(int slot) {
    return fragments.get(slot);
  }

  public ImmutableRoaringBitmap get(int slot) {
    ImmutableRoaringBitmap mask = masks[slot];
    if (mask == null) {
      mask = compute.apply(slot);
      masks[slot] = mask;
    }
    return mask;
  }

  /** The mask as {@link Words}, which must not be changed. */
  public long[] words(int slot) {
    long[] dense = words[slot];
    if (dense == null) {
      dense = Words.of(fragment(slot), get(slot));
      words[slot] = dense;
    }
    return dense;
  }

  /** How many rows there are. It makes no mask that it can count without. */
  public long count() {
    return IntStream.range(0, size()).mapToLong(this::count).sum();
  }

  private long count(int slot) {
    return counter == null || masks[slot] != null
        ? get(slot).getLongCardinality()
        : counter.applyAsLong(slot);
  }

  /** Those of these rows that the selection picks. */
  public Masks select(Selection selection) {
    return new Masks(
        fragments,
        slot -> get(slot).isEmpty() ? get(slot) : selection.among(slot, get(slot)),
        slot -> get(slot).isEmpty() ? 0 : selection.countAmong(slot, get(slot)));
  }

  public Masks minus(Masks others) {
    return select((slot, rows) -> ImmutableRoaringBitmap.andNot(rows, others.get(slot)));
  }
}
