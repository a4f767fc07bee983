package io.lanceidx.core.io;

/** The store answered that it has no such file. */
public final class MissingFileException extends DamagedFileException {
  private static final long serialVersionUID = 1L;

  MissingFileException() {
    super("it is missing");
  }
}
