package io.lanceidx.core.mask;

import io.lanceidx.core.table.Fragment;

/**
 * Two arrays of {@link BitWords} that all selections on one index share, however many a filter has.
 */
public final class WordScratch {
  long[] rows = {};
  long[] spare = {};

  /** What the arrays hold afterwards has no meaning. */
  WordScratch fitting(Fragment fragment) {
    if (rows.length != BitWords.lengthFor(fragment)) {
      rows = BitWords.empty(fragment);
      spare = BitWords.empty(fragment);
    }
    return this;
  }
}
