package io.lanceidx.core.io;

/**
 * The store refused a request or did not answer it. That says nothing about the file, so nothing
 * may be cached or rebuilt because of it.
 */
public final class FailedReadException extends UnusableFileException {
  private static final long serialVersionUID = 1L;

  private final String reply;

  public FailedReadException(String cause) {
    super("reading it failed (" + cause + ")");
    this.reply = cause;
  }

  /** What the store said, for a request that was no read of one file. */
  public String reply() {
    return reply;
  }
}
