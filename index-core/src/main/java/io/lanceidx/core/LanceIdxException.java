package io.lanceidx.core;

import org.jspecify.annotations.Nullable;

/** A table could not be read or changed. The message names the subject, the cause and the cure. */
public class LanceIdxException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public LanceIdxException(String message) {
    super(message);
  }

  public LanceIdxException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
