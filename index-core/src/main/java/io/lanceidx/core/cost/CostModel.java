package io.lanceidx.core.cost;

import io.lanceidx.core.table.Column;

/**
 * Chooses how each column is read: from an index or from storage, by which kernel, after which check.
 * No choice changes an answer.
 *
 * @param parallelism how many tasks can run at once
 */
public record CostModel(MemoryBudget memory, int parallelism) {
  /** A promise to users: below this size an index is used, so that a count reads no column. */
  private static final long ALWAYS_USED_BYTES = 64 << 20;

  /** A promise to users: below this size an index is checked, which takes under a second or two. */
  private static final long ALWAYS_CHECKED_BYTES = 128 << 20;

  /** With more keys than this, a posting has only a few rows in each container of 65,536. */
  private static final int MOST_NARROW_KEYS = 4096;

  /** With no more keys than this, most containers are words, which intersect 64 rows at a time. */
  private static final int MOST_DENSE_KEYS = 16;

  /** A filter on more than one key in this many is answered faster by testing each row's ordinal. */
  private static final int SHARE_OF_KEYS_UNITED = 8;

  /** One fragment in this many is decoded ahead of the rest, and often holds every combination. */
  private static final int SHARE_DECODED_AHEAD = 16;

  /** More than one row in this many is scanned, however wide: a take is copied twice. */
  private static final int DENSEST_TAKE = 5;

  /** Small fragments share a scan, up to this many rows. */
  public static final int ROWS_PER_SCAN = 1 << 20;

  /** With more tests than this, a stored column is read once and encoded, not once for each. */
  public static final int MOST_READS_PER_COLUMN = 2;

  /** Planning reads no more keys than this to see how many a filter matches. */
  public static final int MOST_KEYS_COSTED = 1 << 20;

  public static boolean isNarrow(long keys) {
    return keys <= MOST_NARROW_KEYS;
  }

  /** Whether an index of this size is used without being weighed against its column. */
  public static boolean isAlwaysUsed(long indexBytes) {
    return indexBytes < ALWAYS_USED_BYTES;
  }

/** Whether an index of this size is checked even where nothing else calls for it. */
  public static boolean isAlwaysChecked(long indexBytes) {
    return indexBytes < ALWAYS_CHECKED_BYTES;
  }

  /** Whether to unite this many postings of a bitmap, rather than decode it. */
  public static boolean unitesPostings(int matchingKeys, int keys) {
    return isNarrow(matchingKeys) || matchingKeys <= keys / SHARE_OF_KEYS_UNITED;
  }

  /** How many of the first fragments to decode alone, where going on to the rest reads no posting twice. */
  public static int fragmentsDecodedAhead(int fragments, long indexBytes, MemoryBudget memory) {
    return memory.keepsDecoded(indexBytes) ? fragments / SHARE_DECODED_AHEAD : 0;
  }

  /** Whether to fetch the wanted rows of a fragment by id, rather than scan all its live rows. */
  public static boolean prefersTake(long wanted, long live, long rowBytes, int columns) {
    double scanPerRow = (double) rowBytes * Rates.STORED_PER_BYTE;
    return wanted * DENSEST_TAKE <= live
        && (double) wanted * (scanPerRow + Rates.TAKE_PER_VALUE * columns) <= (double) live * scanPerRow;
  }

  /**
   * Postings are matched against the rows again by each query. Ordinals cost several such passes to
   * decode, and then count faster: only the selected rows, or the others if they are fewer.
   *
   * @param countedBefore whether an earlier query has counted this index's values
   */
  public Kernel kernelFor(IndexFacts index, ValueNeed need, boolean countedBefore) {
    boolean decodingPays =
        countedBefore && index.keys() > MOST_DENSE_KEYS && memory.keepsDecoded(index.decodedBytes());
    return switch (need) {
      case FEW_KEYS -> Kernel.POSTINGS;
      case PRESENCE -> index.isDense() ? Kernel.POSTINGS : Kernel.ORDINALS;
      case COUNTS -> index.isDense() && !decodingPays ? Kernel.POSTINGS : Kernel.ORDINALS;
      case COMBINATIONS -> Kernel.ORDINALS;
    };
  }

  /** Whether the index serves the column better than the data files do. */
  public boolean prefersIndex(IndexFacts index, ValueNeed need, Kernel kernel, CheckDepth check) {
    return fromIndex(index, need, kernel, check).expectedNanos()
            <= fromStorage(index.binding().column(), index.rows()).expectedNanos();
  }

  Estimate fromIndex(IndexFacts index, ValueNeed need, Kernel kernel, CheckDepth check) {
    double rows = (double) index.rows();
    double share = need == ValueNeed.FEW_KEYS ? index.probedShare() : 1;
    double neededBytes = share * (double) index.bytes();
    double cold = reading(neededBytes, index);
    long cachedBytes = (long) neededBytes;
    boolean staysCached = memory.mayCache(neededBytes);
    if (kernel == Kernel.ORDINALS) {
      cachedBytes = index.decodedBytes();
      staysCached = memory.keepsDecoded(cachedBytes);
      cold += rows * (index.isDense() ? Rates.DENSE_DECODE_PER_ROW : Rates.SCATTERED_WALK_PER_ROW) + (double) index.keys() * Rates.DECODE_PER_KEY;
    }
    double warm = share * rows * Rates.CACHED_INDEX_PER_ROW;
    return new Estimate(cold + warm + checking(index, kernel, check), staysCached ? warm : cold + warm, cachedBytes);
  }

  /** A verdict is small and stays cached, so a check costs only the first time. */
  private double checking(IndexFacts index, Kernel kernel, CheckDepth check) {
    double walk =
        reading((double) index.bytes(), index)
            + (double) index.rows() * (index.isDense() ? Rates.DENSE_CHECK_PER_ROW : Rates.SCATTERED_WALK_PER_ROW);
    return switch (check) {
      case NONE -> 0;
      case LISTING -> kernel == Kernel.ORDINALS ? 0 : walk; // Decoding shows the same faults.
      case VALUES -> walk + fromStorage(index.binding().column(), index.rows()).coldNanos();
    };
  }

  /**
   * A posting holds all fragments of its segment. So each group of fragments reads all of it, unless
   * its executor has it cached.
   */
  private double reading(double bytes, IndexFacts index) {
    double groups = Math.ceil((double) index.rows() / (double) memory.rowsTogether());
    return bytes * Rates.INDEX_READ_PER_BYTE * (memory.mayCache(bytes) ? Math.min(groups, parallelism) : groups);
  }

  /** Each task reads its own part of a column, and every query reads it anew. */
  Estimate fromStorage(Column column, long rows) {
    double nanos = (double) rows * (Rates.STORED_PER_ROW + column.type().estimatedWidth() * Rates.STORED_PER_BYTE);
    return new Estimate(nanos, nanos, 0);
  }
}
