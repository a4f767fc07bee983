package io.lanceidx.spark.compat;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Spark cancels a job group or a tag by cancelling its running jobs, and keeps no note of that for
 * work on the driver.
 */
public final class JobCancellation {
  /** The tags that Spark 4 gives to every query by itself. */
  private static final Pattern OWN_TAG =
      Pattern.compile("|spark-session-[0-9a-f-]{36}(-execution-root-id-\\d+)?");

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread =
                new Thread(null, work, "lance-idx-driver", 0, /* inheritThreadLocals= */ false);
            thread.setDaemon(true);
            return thread;
          });

  private JobCancellation() {}

  /** Whether this thread's jobs are in a group, or have a tag of the user's. */
  public static boolean isPossible(SparkContext spark) {
    String tags = Objects.requireNonNullElse(spark.getLocalProperty("spark.job.tags"), "");
    return spark.getLocalProperty("spark.jobGroup.id") != null
        || !Pattern.compile(",").splitAsStream(tags).allMatch(OWN_TAG.asMatchPredicate());
  }

  /**
   * Does the work on another thread, so that this one can give up on time even if a store keeps it
   * waiting.
   */
  public static <T> Optional<T> within(long nanos, Supplier<T> work) {
    SQLConf settings = SQLConf.get();
    Future<T> result = THREADS.submit(() -> SQLConf.withExistingConf(settings, work::get));
    try {
      return Optional.of(result.get(nanos, TimeUnit.NANOSECONDS));
    } catch (TimeoutException | ExecutionException leftToAJob) {
      return Optional.empty();
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The query was interrupted.");
    }
  }
}
