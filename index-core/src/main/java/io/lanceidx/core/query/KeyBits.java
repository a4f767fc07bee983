package io.lanceidx.core.query;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Hashes;
import io.lanceidx.core.value.Numbers;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Many join keys as a table of bits. Whole numbers that lie close together get a bit each, and the
 * table is exact. Other keys share bits, as in a Bloom filter, which lets about one other value in
 * a hundred pass.
 */
public final class KeyBits implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long MOST_BITS = 1 << 26;
  private static final int BITS_PER_HASHED_KEY = 16;

  /** An exact table may take this many bits for each key, and some to start with. */
  private static final int MOST_BITS_PER_KEY = 256;

  /** More keys than this would let too many other values pass. */
  public static final int MOST_KEYS = (int) (MOST_BITS / Byte.SIZE);

  private final long least;
  private final long greatest;
  private final boolean exact;
  private final long[] words;
  private final int size;

  /**
   * The first {@code count} of the {@link ValueIndex#codeOf codes}, which may repeat. There is at
   * least one.
   */
  public KeyBits(long[] codes, int count, ColumnType type) {
    LongSummaryStatistics range = Arrays.stream(codes, 0, count).summaryStatistics();
    long span = range.getMax() - range.getMin(); // Negative if it overflows.
    this.least = range.getMin();
    this.greatest = range.getMax();
    this.exact =
        Numbers.areWhole(type)
            && span >= 0
            && span < Math.min(MOST_BITS, MOST_BITS_PER_KEY * (count + 1024L));
    long bits =
        exact
            ? span + 1
            : Math.min(
                MOST_BITS, 2 * Long.highestOneBit((long) BITS_PER_HASHED_KEY * count + Long.SIZE));
    this.words = new long[(int) ((bits + Long.SIZE - 1) / Long.SIZE)];
    for (int key = 0; key < count; key++) {
      words[wordOf(codes[key])] |= bitsOf(codes[key]);
    }
    this.size = exact ? Arrays.stream(words).mapToInt(Long::bitCount).sum() : count;
  }

  /** Whether nothing but its keys passes. */
  public boolean isExact() {
    return exact;
  }

  /** The number of its keys, or a bound on that if it is not exact. */
  public int size() {
    return size;
  }

  /** The share of the numbers between its least key and its greatest that it holds. */
  public double density() {
    return Math.min(1, size / ((double) greatest - (double) least + 1));
  }

  public boolean mayHold(long code) {
    return matchOf(code) == 1;
  }

  /**
   * 1 if it may hold the code, and else 0. No branch depends on a code within its range, as none
   * could be predicted.
   */
  public int matchOf(long code) {
    if (code < least || code > greatest) {
      return 0;
    }
    long missing = bitsOf(code) & ~words[wordOf(code)];
    return (int) (~(missing | -missing) >>> 63);
  }

  /** Whether it may hold a whole number between the two, both included. */
  public boolean meets(long from, long to) {
    if (to < least || from > greatest) {
      return false;
    }
    return !exact
        || Arrays.stream(words, wordOf(Math.max(from, least)), wordOf(Math.min(to, greatest)) + 1)
            .anyMatch(word -> word != 0);
  }

  /** Only if it is exact. */
  public LongStream keys() {
    return BitSet.valueOf(words).stream().mapToLong(bit -> least + bit);
  }

  private int wordOf(long code) {
    return exact ? (int) ((code - least) >>> 6) : (int) (hashOf(code) >>> 40) & (words.length - 1);
  }

  private long bitsOf(long code) {
    if (exact) {
      return 1L << (code - least);
    }
    long hash = hashOf(code);
    return 1L << (hash >>> 34) | 1L << (hash >>> 28) | 1L << (hash >>> 22);
  }

  private static long hashOf(long code) {
    long mixed = code * Hashes.MIX;
    return (mixed ^ (mixed >>> 32)) * Hashes.MIX;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyBits keys
        && least == keys.least
        && greatest == keys.greatest
        && exact == keys.exact
        && Arrays.equals(words, keys.words);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(least);
  }
}
