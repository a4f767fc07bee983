package io.lanceidx.core.index;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableLocation;

/**
 * One index segment. Opening it reads its footers; every failure is an {@link
 * UnusableFileException}.
 */
public sealed interface Index permits BitmapIndex, BtreeIndex {
  static Index open(
      Engine engine, TableLocation location, IndexBinding binding, ReadMetrics metrics) {
    return switch (binding.kind()) {
      case BITMAP, LABEL_LIST -> new BitmapIndex(engine, location, binding, metrics);
      case BTREE -> new BtreeIndex(engine, location, binding, metrics);
    };
  }

  /** The file that holds its row ids. */
  FileIdentity file();

  /** About how much heap one of its keys takes. */
  long keyBytes();

  /** Its size; estimated from rows and keys on a store whose files can't be reached. */
  long bytes();

  /** How many keys it has; for a btree, an upper bound from the ranges of its pages. */
  long keyCount();

  /** About what share of the index the probe would read. May read keys, but never a posting. */
  double shareRead(Probe probe);
}
