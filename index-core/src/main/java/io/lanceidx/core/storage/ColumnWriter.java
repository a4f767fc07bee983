package io.lanceidx.core.storage;

/** Streams new values for some columns of one fragment into a data file. */
public interface ColumnWriter extends AutoCloseable {
  /** Takes each live row once, by ascending offset. The caller may reuse the row. */
  void write(int offset, RowValues row);

  /** Reads the fragment back with the new file, and throws unless it is as it should be. */
  StagedColumns finish();

  /** Deletes the file. */
  void abort();

  @Override
  void close();
}
