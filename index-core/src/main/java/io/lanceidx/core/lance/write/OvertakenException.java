package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import java.util.function.Supplier;

/**
 * Another writer has changed the rows or the index that a build had read. The build can start over.
 */
public final class OvertakenException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MOST_BUILDS = 10;

  OvertakenException() {}

  /**
   * Repeats the build while it is overtaken. {@code failed} starts the error, should that never
   * end.
   */
  public static <T> T startingOver(String failed, Supplier<T> build) {
    for (int attempt = 1; attempt <= MOST_BUILDS; attempt++) {
      try {
        return build.get();
      } catch (OvertakenException overtaken) {
        Committer.pause(attempt);
      }
    }
    throw new LanceIdxException(
        "%s: other writers changed its rows during each of %d builds. Try again when they pause."
            .formatted(failed, MOST_BUILDS));
  }
}
