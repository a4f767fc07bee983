package io.lanceidx.core.storage;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.BatchStream;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Reads stored columns of one table version. */
public interface DataReader extends AutoCloseable {
  /** Every live row of the fragments, in order. Row ids and addresses alone open no data file. */
  BatchStream scan(List<Fragment> fragments, List<Column> columns, int batchRows);

  /** The live rows whose address is wanted, in order. */
  BatchStream scan(
      List<Fragment> fragments, List<Column> columns, int batchRows, LongPredicate wanted);

  /** A fragment's first live rows, and nothing beyond them. */
  BatchStream scanFirst(int rows, Fragment fragment, Column column);

  /**
   * Rows of a fragment straight from its data file, which has the deleted ones too. Empty unless
   * one file plainly holds all the columns; a scan is then the way, and words any error.
   *
   * @param wanted a bit for each offset; null for all
   */
  Optional<BatchStream> readFile(
      Fragment fragment, List<Column> columns, int batchRows, long @Nullable [] wanted);

  /** Whether {@link #take} can read these columns. */
  boolean canTake(List<Column> columns);

  /** The live rows with these ids, reading only the pages that they lie in. */
  BatchStream take(List<Long> rowIds, List<Column> columns);

  /** Throws if the version was cleaned up, or its table replaced: the likely cause of a failure. */
  void requireVersionExists();

  @Override
  void close();
}
