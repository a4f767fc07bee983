package io.lanceidx.core.storage;

/**
 * The ways to write a list column in formats 2.1 and 2.2, in the order in which they are tried.
 * Lance has two page layouts, and each of them spoils some lists that the other keeps.
 */
public enum ListLayout {
  /** Lance's choice, until a long stretch of NULL or empty lists rules out its chunked layout. */
  USUAL,

  /** Never the chunked layout. */
  WITHOUT_CHUNKS,

  /**
   * The chunked layout wherever the elements fit it, in files that end before a stretch of NULL or
   * empty lists gets too long.
   */
  SHORT_FILES
}
