package io.lanceidx.core.io;

/**
 * A file can't be used. The message is a clause about the file, such as "it is truncated", for
 * whoever knows which table and index it belongs to.
 */
public abstract sealed class UnusableFileException extends RuntimeException
    permits DamagedFileException, FailedReadException, UnsupportedFileException {
  private static final long serialVersionUID = 1L;

  UnusableFileException(String problem) {
    super(problem);
  }
}
