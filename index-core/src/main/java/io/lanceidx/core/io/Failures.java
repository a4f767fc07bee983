package io.lanceidx.core.io;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.TableLocation;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;

/** Words the failure of a request to a store or of a call to Lance, and keeps secrets out of it. */
public final class Failures {
  private static final Pattern SOURCE_POSITION =
      Pattern.compile(",? (location: )?\\S+\\.rs:[\\d:]+");

  private Failures() {}

  /** Runs the work. {@code what} starts the message of any error. */
  public static <T> T call(String what, TableLocation location, Callable<T> work) {
    try {
      return work.call();
    } catch (LanceIdxException | CancellationException worded) {
      throw worded;
    } catch (FailedReadException failure) {
      throw new LanceIdxException(what + ": " + failure.reply());
    } catch (Exception error) { // Native code throws IOException without declaring it.
      throw failure(what, location, error);
    }
  }

  /**
   * The error under our own words. It stays as the cause only if it is the JDK's, and holds no
   * secret.
   */
  public static LanceIdxException failure(String what, TableLocation location, Exception error) {
    String message = String.valueOf(error.getMessage());
    boolean clean =
        location.redact(message).equals(message)
            && error.getCause() == null
            && error.getClass().getName().startsWith("java.");
    return new LanceIdxException(what + ": " + describe(location, error), clean ? error : null);
  }

  /** The error's message without secrets and positions in Lance's source. */
  public static String describe(TableLocation location, Exception error) {
    String message = Objects.requireNonNullElse(error.getMessage(), error.toString());
    return withoutPositions(location.redact(message));
  }

  public static String withoutPositions(String message) {
    return SOURCE_POSITION.matcher(message).replaceAll("");
  }
}
