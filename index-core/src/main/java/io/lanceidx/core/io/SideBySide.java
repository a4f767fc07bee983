package io.lanceidx.core.io;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Does two halves of a first read at once, since decoding them takes longer than fetching them. */
public final class SideBySide {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "lance-idx-decoder");
            thread.setDaemon(true);
            return thread;
          });

  private SideBySide() {}

  /** Both results, in order. Even if one half fails, this returns only when both have ended. */
  public static <T> List<T> of(Supplier<T> first, Supplier<T> second) {
    CompletableFuture<T> beside = CompletableFuture.supplyAsync(second, THREADS);
    try {
      return List.of(first.get(), beside.join());
    } catch (CompletionException failure) {
      if (failure.getCause() instanceof Error error) {
        throw error;
      }
      throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
    } finally {
      beside.handle((result, failure) -> true).join();
    }
  }
}
