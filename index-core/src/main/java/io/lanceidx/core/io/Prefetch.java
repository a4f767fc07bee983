package io.lanceidx.core.io;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Runs reads that fill the cache side by side, so that their requests wait for the store together.
 */
public final class Prefetch {
  private static final int MOST_REQUESTS = 32;
  private static final int POLL_MILLIS = 50;
  private static final ExecutorService THREADS = threads();

  private Prefetch() {}

  /** A read that fails is left for its real reader to repeat, and to report. */
  public static void all(List<Runnable> reads, Runnable checkCancelled) {
    List<Future<?>> started = reads.stream().<Future<?>>map(THREADS::submit).toList();
    try {
      for (Future<?> read : started) {
        while (!read.isDone()) {
          checkCancelled.run();
          await(read);
        }
      }
    } finally {
      started.forEach(read -> read.cancel(false));
    }
  }

  /**
   * The result for each item, in order. It throws the first failure, and starts no more after that.
   */
  public static <T, R> List<R> map(Collection<T> items, Function<T, R> request) {
    List<Future<R>> started =
        items.stream().map(item -> THREADS.submit(() -> request.apply(item))).toList();
    try {
      List<R> results = new ArrayList<>();
      for (Future<R> result : started) {
        results.add(result.get());
      }
      return results;
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof RuntimeException cause
          ? cause
          : new CompletionException(failure.getCause());
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for the store.");
    } finally {
      started.forEach(result -> result.cancel(false));
    }
  }

  private static void await(Future<?> read) {
    try {
      read.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException notOursToReport) {
      // The caller's loop checks again whether the read is done.
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while reading ahead.");
    }
  }

  private static ExecutorService threads() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            MOST_REQUESTS,
            MOST_REQUESTS,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> {
              Thread thread = new Thread(work, "lance-idx-prefetch");
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
