package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.column.IndexColumn;
import io.lanceidx.core.table.IndexBinding;

/**
 * When an index is checked to list each live row of a fragment in exactly one posting. Released
 * Lance versions have written indexes that don't. A check reads the whole index, once a JVM.
 */
public enum Verification {
  /** If it is small, is read whole anyway, or belongs to a table whose history shows risk. */
  AUTO,
  ALWAYS,
  NEVER;

  public static final long SMALL_INDEX_BYTES = 128 << 20;

  boolean checks(IndexColumn index, IndexBinding binding, ColumnUse use) {
    return switch (this) {
      case ALWAYS -> true;
      case NEVER -> false;
      case AUTO ->
          index.bytes() < SMALL_INDEX_BYTES
              || use.readsAllKeys()
              || binding.risk() == IndexBinding.Risk.MAY_BE_STALE
              || binding.rowIds() == IndexBinding.RowIds.REMAPPED;
    };
  }
}
