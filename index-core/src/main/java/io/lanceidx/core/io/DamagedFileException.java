package io.lanceidx.core.io;

/** A file is missing, or is not what its format says. Reading it again won't help. */
public sealed class DamagedFileException extends UnusableFileException
    permits MissingFileException {
  private static final long serialVersionUID = 1L;

  public DamagedFileException(String problem) {
    super(problem);
  }

  /** Throws unless the condition holds. */
  public static void check(boolean condition, String problem) {
    if (!condition) {
      throw new DamagedFileException(problem);
    }
  }
}
