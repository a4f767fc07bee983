package io.lanceidx.dev;

/** A failure whose message is all that the user needs, so it is shown without a stack trace. */
public final class DevException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DevException(String message) {
    super(message);
  }
}
