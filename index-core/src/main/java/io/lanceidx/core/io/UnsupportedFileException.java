package io.lanceidx.core.io;

/** A file may well be sound, but its layout is not known here, or it is too large to hold. */
public final class UnsupportedFileException extends UnusableFileException {
  private static final long serialVersionUID = 1L;

  public UnsupportedFileException(String problem) {
    super(problem);
  }

  /** Throws unless the condition holds. */
  public static void require(boolean condition, String problem) {
    if (!condition) {
      throw new UnsupportedFileException(problem);
    }
  }
}
