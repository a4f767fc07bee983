package io.lanceidx.core.storage;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * One open file in Lance's format, such as an index's. Every failure is an {@link
 * UnusableFileException}.
 */
public interface LanceFile extends AutoCloseable {
  /** Rows {@code start} to {@code end}, the latter excluded. */
  record Rows(int start, int end) {}

  /** The rows of one batch, valid while it is being visited. */
  interface Page {
    int size();

    ColumnValues values(String column);

    /** One value of a binary column, copied once. */
    byte[] bytes(String column, int row);

    /** A column of unsigned 64-bit row ids, bit for bit. */
    long[] rowIds(String column);
  }

  /** Its size, unless the store's files can't be reached. */
  OptionalLong bytes();

  int rows();

  Optional<ColumnType> typeOf(String column);

  Optional<String> metadata(String key);

  /**
   * Visits the given rows, which must ascend, in batches of at most {@code batchRows}, for as long
   * as the visitor returns true.
   */
  void read(
      List<String> columns,
      List<Rows> rows,
      int batchRows,
      ReadMetrics metrics,
      Predicate<Page> visitor);

  @Override
  void close();
}
