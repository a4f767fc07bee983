package io.lanceidx.core.storage;

/** Streams rows into new data files. It holds a few batches at a time, however many rows pass. */
public interface RowWriter extends AutoCloseable {
  /** Throws for a value that its column can't hold exactly. The caller may reuse the row. */
  void write(RowValues row);

  /** Waits until all files are complete. */
  StagedFragments finish();

  /** Deletes the files. */
  void abort();

  /** Before {@link #finish} or {@link #abort}, this leaves files that no version refers to. */
  @Override
  void close();
}
