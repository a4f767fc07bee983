package io.lanceidx.core.cost;

/**
 * Rough prices of work, in nanoseconds of one core. Each comes from the one timing that its comment
 * gives, mostly on the benchmark's corpus of 50 million rows, or was chosen. They were not fitted
 * to many tables or machines. They are good enough to tell two ways apart that differ severalfold,
 * and do not predict a query's time.
 */
final class Rates {
  /** Reading the postings of a 455 MB bitmap took 500 ms. */
  static final double INDEX_READ_PER_BYTE = 1.1;

  /** Reading and checking a 69 MB bitmap of 21 keys took 164 ms, 76 ms of it for the reading. */
  static final double DENSE_CHECK_PER_ROW = 1.8;

  /** Decoding a bitmap of 1,000 keys took 550 ms. */
  static final double DENSE_DECODE_PER_ROW = 11;

  /** Decoding one of 100,000 keys, whose rows lie far apart, took 3,100 ms after the reading. */
  static final double SCATTERED_WALK_PER_ROW = 62;

  /** 10 million distinct values took 37 s longer from an index than from their column. */
  static final double DECODE_PER_KEY = 3_700;

  /** Counting 200 cached postings under a dense mask took 22 ms. */
  static final double CACHED_INDEX_PER_ROW = 0.5;

  /** Counting the 21 x 1,000 groups of two decoded columns took 206 ms, with their 1 ns a row. */
  static final double JOINT_COUNT_PER_ROW = 3;

  /** A filtered count on 10,000 tiny fragments took 50 to 100 ms longer than on 50. */
  static final double CACHED_INDEX_PER_FRAGMENT = 5e3;

  /**
   * Spark's distinct count of a scanned int column took 1,311 ms on two cores. Half of it is the
   * scan.
   */
  static final double ROW_READ_PER_ROW = 25;

  /** Scanning an int column and packing it. Chosen: the scan alone took 4 ns a row. */
  static final double DECODE_STORED_PER_ROW = 11;

  /**
   * A grouped sum from primitive arrays took 11 ms for 12 million rows, under a mask. Doubled for
   * no mask.
   */
  static final double CACHED_COLUMN_PER_ROW = 2;

  /** Lance scanned 12 million strings of about 15 bytes in 200 ms. */
  static final double STORED_PER_BYTE = 1;

  /** Summing a column of 10,000 tiny fragments, with a scan for each, took 2.7 s on two cores. */
  static final double STORED_PER_FRAGMENT = 0.5e6;

  /**
   * With one row in 100 deleted, a scan of an int column took 63 ns a row, and reading its file 13.
   */
  static final double SCAN_PER_DELETED_ROW = 5e3;

  /** Chosen: checking and opening a file on an object store takes about four requests of 30 ms. */
  static final double OPENING_REMOTE_FILE = 120e6;

  /**
   * Lance took 1.9 s to plan a scan that named all 250 columns of a table, and 5.7 s for 250 of
   * 500.
   */
  static final double NAMING_PER_PAIR_OF_COLUMNS = 30e3;

  /** A scan of 2,000 columns of 1,000 rows took 800 ms. */
  static final double STORED_PER_COLUMN = 0.4e6;

  /** Taking one int in 100 from 12 million took 196 ms. Wider rows share pages, so this is low. */
  static final double TAKE_PER_VALUE = 256;

  /** Taking one int in 1,000 from 12 million took 51 ms. */
  static final double SCATTERED_TAKE_PER_VALUE = 4e3;

  /** Chosen: what one call to take rows costs besides its values. */
  static final double TAKE = 3e6;

  /** Chosen: scanning short strings, and finding each in a dictionary. */
  static final double DECODE_STRING_PER_ROW = 60;

  /** Chosen: what Spark spends on each column of a row that it joins. */
  static final double JOIN_PER_VALUE = 60;

  /** Chosen: planning and starting one pass over a table on the driver. */
  static final double CENSUS = 0.5e6;

  /** Testing 12 million rows against three or four lists of keys took 55 ms. */
  static final double CENSUS_PER_ROW = 5;

  /** A LIKE with two wildcards took 1.2 s for 1.5 million strings. Most tests are simpler. */
  static final double CUSTOM_TEST = 400;

  /** Chosen: one client reads about 100 MB a second from an object store. */
  static final double REMOTE_PER_BYTE = 10;

  /** A partial aggregate with its shuffle took 69 to 112 ms on 200 rows. */
  static final double SHUFFLE = 100e6;

  /** Spark generates code to merge each aggregate. Chosen so that 200 counts stay in one task. */
  static final double MERGE_PER_AGGREGATE = 3e6;

  /** Chosen, not measured: one task merges a million partial rows in the time of a shuffle. */
  static final double MERGE_PER_ROW = 100;

  /** Chosen: the driver makes a row, or finds it in a hash table, or updates an aggregate by it. */
  static final double DRIVER_STEP_PER_ROW = 80;

  /** Chosen: it interprets one column of a projection. */
  static final double DRIVER_STEP_PER_VALUE = 15;

  /** Chosen: finding a group, making its row and merging that. */
  static final double GROUP = 300;

  /**
   * TPC-DS's small queries took about this much longer for each join, aggregate or sort that Spark
   * ran.
   */
  static final double STAGE = 80e6;

  /** Merging a few hundred partial rows took 23 to 26 ms longer in a job than on the driver. */
  static final double AGGREGATING_JOB = 25e6;

  /** A query of one task took 27 ms, and each of 100 more tasks 2 ms. Rounded up. */
  static final double TASK = 10e6;

  private Rates() {}
}
