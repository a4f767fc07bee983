package io.lanceidx.core.mask;

import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * A mask, which is a set of row offsets, for each fragment of a list. A fragment's slot is its
 * position in that list. A mask is worked out when it is first asked for, so a walk that stops
 * early pays for few.
 */
public final class FragmentMasks {
  private final List<Fragment> fragments;
  private final IntFunction<ImmutableRoaringBitmap> compute;

  /** Counts a mask without making it, where that is cheaper. */
  private final @Nullable IntToLongFunction counter;

  private final @Nullable ImmutableRoaringBitmap[] masks;
  private final long[] @Nullable [] words;

  /** By slot; negative until it is known. */
  private final long[] counts;

  public FragmentMasks(List<Fragment> fragments, IntFunction<ImmutableRoaringBitmap> compute) {
    this(fragments, compute, null);
  }

  private FragmentMasks(
      List<Fragment> fragments,
      IntFunction<ImmutableRoaringBitmap> compute,
      @Nullable IntToLongFunction counter) {
    this.counter = counter;
    this.fragments = fragments;
    this.compute = compute;
    this.masks = new ImmutableRoaringBitmap[fragments.size()];
    this.words = new long[fragments.size()][];
    this.counts = new long[fragments.size()];
    Arrays.fill(counts, -1);
  }

  /** The rows that are not deleted. */
  public static FragmentMasks live(List<Fragment> fragments, ReadContext context) {
    LiveRows.prefetch(fragments, context);
    return new FragmentMasks(fragments, slot -> LiveRows.of(fragments.get(slot), context));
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

  /** The mask as {@link BitWords}, which must not be changed. */
  public long[] words(int slot) {
    long[] dense = words[slot];
    if (dense == null) {
      dense = BitWords.of(fragment(slot), get(slot));
      words[slot] = dense;
    }
    return dense;
  }

  /**
   * The number of rows in all masks. A mask that can be counted without being built is not built.
   */
  public long count() {
    return IntStream.range(0, size()).mapToLong(this::count).sum();
  }

  private long count(int slot) {
    if (counts[slot] < 0) {
      counts[slot] =
          counter == null || masks[slot] != null
              ? get(slot).getLongCardinality()
              : counter.applyAsLong(slot);
    }
    return counts[slot];
  }

  /** Those of these rows that the selection picks. */
  public FragmentMasks select(RowSelection selection) {
    return new FragmentMasks(
        fragments,
        slot -> get(slot).isEmpty() ? get(slot) : selection.among(slot, get(slot)),
        slot -> get(slot).isEmpty() ? 0 : selection.countAmong(slot, get(slot)));
  }

  /** These rows without some of them. */
  public FragmentMasks minus(FragmentMasks subset) {
    return new FragmentMasks(
        fragments,
        slot -> ImmutableRoaringBitmap.andNot(get(slot), subset.get(slot)),
        slot -> {
          long fewer = subset.count(slot); // This builds our mask, which is then counted for free.
          return count(slot) - fewer;
        });
  }

  public FragmentMasks plus(FragmentMasks others) {
    return new FragmentMasks(
        fragments, slot -> ImmutableRoaringBitmap.or(get(slot), others.get(slot)));
  }

  /** The first {@code n} rows. */
  public FragmentMasks first(int n) {
    List<ImmutableRoaringBitmap> kept = new ArrayList<>();
    for (int slot = 0, left = n; slot < size(); slot++) {
      kept.add(get(slot).limit(left));
      left -= kept.get(slot).getCardinality();
    }
    return new FragmentMasks(fragments, kept::get);
  }

  /** The rows whose offset is below {@code end}. */
  public static ImmutableRoaringBitmap below(int end, ImmutableRoaringBitmap rows) {
    return rows.isEmpty() || rows.last() < end ? rows : rows.limit((int) rows.rankLong(end - 1));
  }

  /** The rows whose offset is {@code start} or more. */
  public static ImmutableRoaringBitmap from(int start, ImmutableRoaringBitmap rows) {
    return rows.isEmpty() || rows.last() < start
        ? new MutableRoaringBitmap()
        : ImmutableRoaringBitmap.andNot(rows, below(start, rows));
  }
}
