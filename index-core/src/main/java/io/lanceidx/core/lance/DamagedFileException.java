package io.lanceidx.core.lance;

/** A file is not what its format says. The message is a clause, such as "it is truncated". */
public final class DamagedFileException extends RuntimeException {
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
