package io.lanceidx.core.cost;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import java.util.function.LongSupplier;

/**
 * Chooses how each column is read: from an index or from storage, by which kernel, after which
 * check. No choice changes an answer.
 *
 * @param parallelism how many tasks can run at once
 */
public record CostModel(MemoryBudget memory, int parallelism, Site site) {
  /** Where tasks run. */
  public enum Site {
    DRIVERS_JVM,
    EXECUTORS
  }

  public CostModel(MemoryBudget memory, int parallelism) {
    this(memory, parallelism, Site.DRIVERS_JVM);
  }

  /**
   * Whether a column's first read calls for more tasks than its later ones. One task alone decodes
   * on two cores.
   */
  public boolean spreadsFirstReads() {
    return site == Site.EXECUTORS || parallelism > 2;
  }

  /**
   * Below this size a bitmap is used, so that a count reads no column. It then costs a second at
   * most.
   */
  private static final long ALWAYS_USED_BITMAP_BYTES = 64 << 20;

  /**
   * The same for a btree, whose bytes are mostly keys and row ids that must be decoded one by one.
   */
  private static final long ALWAYS_USED_BTREE_BYTES = 8 << 20;

  /**
   * Whole numbers are their own ordinals in a range of up to this many for each row, or of a narrow
   * dictionary.
   */
  private static final int ROWS_PER_RANGE_KEY = 4;

  /** A fragment shares its scan if at least this many of its size fill one. */
  private static final int FEWEST_SHARING_A_SCAN = 16;

  /** How many values of a column the planner reads to see how often they repeat. */
  public static final int SAMPLED_ROWS = 32_768;

  /** How many it reads to see how long they are, before one task is given all groups to hold. */
  public static final int WEIGHED_ROWS = 16;

  /** A table with fewer rows is scanned in a few milliseconds, so no index is advised. */
  private static final long FEWEST_ROWS_WORTH_AN_INDEX = 1_000_000;

  /** A promise to users: below this size an index is checked, which takes under a second or two. */
  private static final long ALWAYS_CHECKED_BYTES = 128 << 20;

  /** Comparing this many rows with an index takes hardly longer than reading them. */
  private static final long MOST_ROWS_COMPARED_AT_ONCE = 65_536;

  /** With more keys than this, a posting has only a few rows in each container of 65,536. */
  private static final int MOST_NARROW_KEYS = 4096;

  /** With no more keys than this, most containers are words, which intersect 64 rows at a time. */
  private static final int MOST_DENSE_KEYS = 16;

  /**
   * A filter on more than one key in this many is answered faster by testing each row's ordinal.
   */
  private static final int SHARE_OF_KEYS_UNITED = 8;

  /** One fragment in this many is decoded ahead of the rest, and often holds every combination. */
  private static final int SHARE_DECODED_AHEAD = 16;

  /** More than one row in this many is scanned, however wide: a take is copied twice. */
  private static final int DENSEST_TAKE = 5;

  /** Fetching this many rows by id costs hardly more than fetching one. */
  private static final int FEW_ROWS_TAKEN = 64;

  /** A table whose rows take more than this may hold documents or images. */
  private static final int MOST_SHORT_ROW_BYTES = 1024;

  /** A reader finds at most this many first rows of an order, and holds a value for each. */
  public static final int MOST_TOP_ROWS = 100_000;

  /** Planning reads no more keys than this to see how many a filter matches. */
  public static final int MOST_KEYS_COSTED = 1 << 20;

  /** A list of more values than this is costed by its length, and not looked up in the keys. */
  public static final int LONG_LIST = 100;

  public static boolean isNarrow(long keys) {
    return keys <= MOST_NARROW_KEYS;
  }

  /** Whether so many values of a sample occur once that it says nothing of how many there are. */
  public static boolean hardlyRepeat(long seenOnce, long sampledRows) {
    return 10 * seenOnce >= 9 * sampledRows;
  }

  /** Whether an index of this size is used without being weighed against its column. */
  public static boolean isAlwaysUsed(IndexKind kind, long indexBytes) {
    return switch (kind) {
      case BITMAP -> indexBytes < ALWAYS_USED_BITMAP_BYTES;
      case BTREE -> indexBytes < ALWAYS_USED_BTREE_BYTES;
      case LABEL_LIST -> true; // A list column is tested row by row.
    };
  }

  /** How wide a range of whole numbers may be for each to get a counter of its own. */
  public static int mostRangeKeys(int rows) {
    return Math.max(
        Math.min(rows, MOST_NARROW_KEYS) + MOST_DENSE_KEYS,
        Math.min(rows / ROWS_PER_RANGE_KEY, MemoryBudget.MOST_HASHED_COUNTERS));
  }

  public static boolean sharesAScan(Fragment fragment) {
    return fragment.physicalRows() <= MemoryBudget.ROWS_PER_SCAN / FEWEST_SHARING_A_SCAN;
  }

  /** Whether an index on a column would be used, and would save time that someone could notice. */
  public static boolean isWorthAnIndex(long rows, boolean tested, LongSupplier likelyValues) {
    return rows >= FEWEST_ROWS_WORTH_AN_INDEX && (tested || isNarrow(likelyValues.getAsLong()));
  }

  /** Whether an index of this size is checked even where nothing else calls for it. */
  public static boolean isAlwaysChecked(long indexBytes) {
    return indexBytes < ALWAYS_CHECKED_BYTES;
  }

  /** How a segment of this many rows is checked where nothing proves it. */
  public static CheckDepth checkWithoutProof(long rows) {
    return rows <= MOST_ROWS_COMPARED_AT_ONCE ? CheckDepth.VALUES : CheckDepth.VALUES_ON_REUSE;
  }

  /**
   * Whether to look for the first {@code wanted} of these rows, rather than read them all and let
   * Spark.
   */
  public static boolean isWorthSorting(long rows, int wanted) {
    return rows > 2L * wanted + FEW_ROWS_TAKEN;
  }

  /**
   * Whether to unite this many postings of a bitmap, rather than test its ordinals. Those cost less
   * if they are decoded anyway.
   */
  public static boolean unitesPostings(int matchingKeys, int keys, Kernel kernel) {
    return matchingKeys
        <= Math.max(
            kernel == Kernel.ORDINALS ? MOST_DENSE_KEYS : MOST_NARROW_KEYS,
            keys / SHARE_OF_KEYS_UNITED);
  }

  /**
   * How many of the first fragments to decode alone, where going on to the rest reads no posting
   * twice.
   */
  public static int fragmentsDecodedAhead(int fragments, long indexBytes, MemoryBudget memory) {
    return memory.keepsDecoded(indexBytes) ? fragments / SHARE_DECODED_AHEAD : 0;
  }

  /** Whether to fetch the wanted rows of a fragment by id, rather than scan all its live rows. */
  public static boolean prefersTake(long wanted, long live, long rowBytes, int columns) {
    double scanPerRow = (double) rowBytes * Rates.STORED_PER_BYTE;
    return wanted * DENSEST_TAKE <= live
        && (double) wanted * (scanPerRow + Rates.TAKE_PER_VALUE * columns)
            <= (double) live * scanPerRow;
  }

  /**
   * Whether a row read should decode and keep a fragment's column, rather than fetch the wanted
   * rows again for each query.
   *
   * @param tableRowBytes what a row of all columns takes, which bounds the length of strings
   */
  public static boolean paysToDecode(
      ColumnType type, long wanted, Fragment fragment, long tableRowBytes) {
    double decoding =
        fragment.physicalRows()
            * (Numbers.fitBits(type) ? Rates.DECODE_STORED_PER_ROW : Rates.DECODE_STRING_PER_ROW);
    return isShort(type, tableRowBytes)
        && decoding
            <= Estimate.EXPECTED_REPEATS
                * (Rates.TAKE + (double) wanted * Rates.SCATTERED_TAKE_PER_VALUE);
  }

  /** Running Spark's own expression on so many values. */
  public static Estimate ofCustomTests(double values) {
    return new Estimate(values * Rates.CUSTOM_TEST, values * Rates.CUSTOM_TEST, 0);
  }

  /**
   * Whether a column's values are known to be so short that a dictionary of all of them costs
   * little.
   */
  public static boolean isShort(ColumnType type, long tableRowBytes) {
    return type.isOrdered()
        && (type.estimatedWidth() <= 16 || tableRowBytes <= MOST_SHORT_ROW_BYTES);
  }

  /**
   * Whether to read a fragment's data file whole and drop its deleted rows, rather than scan it.
   * Lance's scan asks for each stretch between two deleted rows on its own.
   */
  public static boolean prefersDataFile(Fragment fragment, TableLocation.Store store) {
    int deleted = fragment.physicalRows() - fragment.liveRows();
    double opening =
        store == TableLocation.Store.LOCAL ? Rates.STORED_PER_FRAGMENT : Rates.OPENING_REMOTE_FILE;
    return deleted <= fragment.liveRows() && deleted * Rates.SCAN_PER_DELETED_ROW > opening;
  }

  /**
   * Whether a scan is faster with all columns than with some. Lance's time to plan it grows with
   * the product of the named columns and the table's columns, and is nothing if none is named.
   */
  public static boolean scansAllColumns(int named, int all, int fragments, double unwantedBytes) {
    return (double) named * all * Rates.NAMING_PER_PAIR_OF_COLUMNS
        > Rates.TASK
            + (double) (all - named) * fragments * Rates.STORED_PER_COLUMN
            + unwantedBytes * Rates.STORED_PER_BYTE;
  }

  /**
   * Postings are matched against the rows again by each query. Ordinals cost several such passes to
   * decode, and then count faster: only the selected rows, or the others if they are fewer.
   */
  public Kernel kernelFor(IndexFacts index, ValueNeed need) {
    boolean decodingPays =
        index.keys() > MOST_DENSE_KEYS && memory.keepsDecoded(index.decodedBytes());
    return switch (need) {
      case FEW_KEYS -> Kernel.POSTINGS;
      case PRESENCE -> index.isDense() ? Kernel.POSTINGS : Kernel.ORDINALS;
      case COUNTS ->
          !index.isDense()
              ? Kernel.ORDINALS
              : decodingPays ? Kernel.POSTINGS_THEN_ORDINALS : Kernel.POSTINGS;
      case EACH_ROW -> Kernel.ORDINALS;
    };
  }

  /** Whether the index serves the column better than the data files do. */
  public boolean prefersIndex(Estimate index, Estimate stored) {
    return index.expectedNanos() <= stored.expectedNanos();
  }

  public Estimate fromIndex(IndexFacts index, ValueNeed need, Kernel kernel, CheckDepth check) {
    double rows = (double) index.rows();
    double share = need == ValueNeed.FEW_KEYS ? index.probedShare() : 1;
    double neededBytes = share * (double) index.bytes();
    double cold = reading(neededBytes, index);
    long cachedBytes = (long) neededBytes;
    boolean staysCached = memory.mayCache(neededBytes);
    if (kernel == Kernel.ORDINALS) {
      cachedBytes = index.decodedBytes();
      staysCached = memory.keepsDecoded(cachedBytes);
      cold +=
          rows * (index.isDense() ? Rates.DENSE_DECODE_PER_ROW : Rates.SCATTERED_WALK_PER_ROW)
              + (double) index.keys() * Rates.DECODE_PER_KEY;
    }
    // A btree's pages, and a bitmap's by row id, are walked row by row even when they are cached.
    double warm =
        share
            * rows
            * (kernel == Kernel.POSTINGS && !index.isDense()
                ? Rates.DENSE_DECODE_PER_ROW
                : Rates.CACHED_INDEX_PER_ROW);
    return new Estimate(
        cold + warm + checking(index, kernel, check),
        staysCached ? warm : cold + warm,
        cachedBytes);
  }

  /** A verdict is small and stays cached, so a check costs only the first time. */
  private double checking(IndexFacts index, Kernel kernel, CheckDepth check) {
    double walk =
        reading((double) index.bytes(), index)
            + (double) index.rows()
                * (index.isDense() ? Rates.DENSE_CHECK_PER_ROW : Rates.SCATTERED_WALK_PER_ROW);
    return switch (check) {
      case NONE -> 0;
      case LISTING -> kernel == Kernel.ORDINALS ? 0 : walk; // Decoding shows the same faults.
      case VALUES, VALUES_ON_REUSE ->
          walk + fromStorage(index.binding().column(), index.rows(), index.keys()).coldNanos();
    };
  }

  /**
   * A posting holds all fragments of its segment. So each group of fragments reads all of it,
   * unless its executor has it cached.
   */
  private double reading(double bytes, IndexFacts index) {
    double groups = Math.ceil((double) index.rows() / (double) memory.rowsTogether());
    return bytes
        * Rates.INDEX_READ_PER_BYTE
        * (memory.mayCache(bytes) ? Math.min(groups, parallelism) : groups);
  }

  /**
   * Each task reads its own part of a column, and keeps it decoded if it fits.
   *
   * @param values about how many distinct values it has
   */
  public Estimate fromStorage(Column column, long rows, long values) {
    int width = column.type().estimatedWidth();
    double cold = (double) rows * (Rates.DECODE_STORED_PER_ROW + width * Rates.STORED_PER_BYTE);
    double bytesPerRow =
        values < rows
            ? Math.min(width, (Long.SIZE - Long.numberOfLeadingZeros(values)) / (double) Byte.SIZE)
            : width;
    long bytes = (long) ((double) rows * bytesPerRow);
    boolean staysCached = memory.mayCache((double) bytes);
    return new Estimate(
        cold, staysCached ? (double) rows * Rates.CACHED_COLUMN_PER_ROW : cold, bytes);
  }
}
