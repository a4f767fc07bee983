package io.lanceidx.core.mask;

import io.lanceidx.core.table.Fragment;

/**
 * A selection that works 64 rows at a time. A conjunction of several keeps its rows as {@link
 * BitWords} from one to the next, and compresses them once.
 */
public interface WordSelection extends RowSelection {
  Fragment fragment(int slot);

  WordScratch scratch();

  /**
   * Clears the bits of the rows that don't meet the condition. {@code scratch} is as long, and has
   * no meaning.
   */
  void narrow(int slot, long[] rows, long[] scratch);
}
