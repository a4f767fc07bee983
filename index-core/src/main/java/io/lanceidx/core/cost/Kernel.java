package io.lanceidx.core.cost;

import java.util.Locale;

/** How an index tells which values some rows hold. */
public enum Kernel {
  /** Each key's posting, or each btree page, is matched against the rows. */
  POSTINGS,
  /** The whole index is decoded to an ordinal a row, and the rows' ordinals are counted. */
  ORDINALS,
  /**
   * By postings the first time that a JVM counts the index's values, and by ordinals from then on.
   */
  POSTINGS_THEN_ORDINALS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
