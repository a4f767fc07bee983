package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** The one loop in which work starts over because another writer was first. */
public final class Retries {
  private static final int MOST_PAUSE_MILLIS = 1000;

  private Retries() {}

  /** Repeats the work while it fails in that way. The last attempt's failure is thrown. */
  public static <T> T on(
      Class<? extends LanceIdxException> failure, int mostAttempts, Supplier<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return work.get();
      } catch (LanceIdxException thrown) {
        if (!failure.isInstance(thrown) || attempt == mostAttempts) {
          throw thrown;
        }
      }
      pause(attempt);
    }
  }

  /** Random, so that writers which have collided drift apart. */
  private static void pause(int attempt) {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextInt(Math.min(MOST_PAUSE_MILLIS, 20 * attempt)));
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted between two attempts to commit.");
    }
  }
}
