package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.operation.Operation;

/**
 * Lands one change exactly once, beside other writers.
 *
 * <p>Lance's own retries are turned off. They apply a change to whichever version is the latest
 * without asking whether it still fits, and apply it again if the store kept the first attempt but
 * its reply was lost. Here each attempt is planned anew on the latest version, and after a failure
 * the history is searched for the change's id.
 */
final class Committer {
  /** Each retry follows another writer's success, so this many can commit at the same moment. */
  private static final int MOST_ATTEMPTS = 100;

  private static final int MOST_PAUSE_MILLIS = 1000;

  /** How Lance words a race that was lost. An "incompatible" change can't be retried. */
  private static final Pattern LOST_RACE =
      Pattern.compile(
          "(?i)retryable commit conflict|commit conflict for version|concurrent writers");

  /**
   * What to commit.
   *
   * @param readVersion Lance refuses the operation if a commit since this version conflicts with it
   */
  record Attempt(CommitBuilder commit, long readVersion, Operation operation) {}

  private final TableLocation table;
  private final String id = UUID.randomUUID().toString();

  Committer(TableLocation table) {
    this.table = table;
  }

  /** Returns the version that it made. {@code plan} is given the latest, and throws to refuse. */
  long commit(Function<Dataset, Attempt> plan) {
    long version = land(plan);
    takeBackIfDropped(version);
    return version;
  }

  /**
   * A commit that comes just after a DROP TABLE brings the table back, without its files. It shows
   * by having neither the version before it nor its last data file.
   */
  void takeBackIfDropped(long version) {
    TableFiles files = TableFiles.of(table).orElse(null);
    try {
      if (files == null
          || (version > 1
              && ManifestNames.pathsOf(version - 1).stream()
                  .anyMatch(path -> files.sizeIfPresent(path).isPresent()))) {
        return;
      }
      boolean whole =
          CommitGuard.landedManifest(table, version).stream()
              .flatMap(landed -> landed.content().getFragmentsList().stream())
              .flatMap(fragment -> fragment.getFilesList().stream())
              .filter(file -> !file.hasBase())
              .reduce((earlier, later) -> later)
              .map(last -> files.sizeIfPresent("data/" + last.getPath()).isPresent())
              .orElse(true);
      if (whole) {
        return;
      }
    } catch (FailedReadException unsure) {
      return; // To fail now would invite a second commit.
    }
    ManifestNames.pathsOf(version).forEach(files::delete);
    throw CommitGuard.refusal(table, "it was dropped meanwhile");
  }

  private long land(Function<Dataset, Attempt> plan) {
    for (int attempt = 1; ; attempt++) {
      try (Dataset latest = Datasets.openLatest(table)) {
        Attempt next = plan.apply(latest);
        try {
          return execute(next);
        } catch (LanceIdxException failure) {
          OptionalLong landed = landedAfter(latest.version(), failure);
          if (landed.isPresent()) {
            return landed.getAsLong();
          }
          if (!isLostRace(failure) || attempt == MOST_ATTEMPTS) {
            throw failure;
          }
        }
      }
      pause(attempt);
    }
  }

  /** One attempt, with no second look. */
  long execute(Attempt attempt) {
    return Datasets.call(
        "Can't commit to Lance table " + table,
        table,
        () -> {
          try (Transaction transaction =
                  new Transaction.Builder()
                      .uuid(id)
                      .readVersion(attempt.readVersion())
                      .operation(attempt.operation())
                      .build();
              Dataset committed =
                  attempt
                      .commit()
                      .maxRetries(1)
                      // A table's settings can ask for Lance's cleanup, which deletes files that
                      // branches need.
                      .skipAutoCleanup(true)
                      .writeParams(S3Settings.lanceOptions(table))
                      .execute(transaction)) {
            return committed.version();
          }
        });
  }

  /** The version after the given one that is this change, although the store reported a failure. */
  OptionalLong landedAfter(long version, LanceIdxException failure) {
    try (Dataset latest = Datasets.find(table).orElse(null)) {
      if (latest == null || latest.version() <= version || TableFiles.of(table).isEmpty()) {
        return OptionalLong.empty();
      }
      ManifestHistory history = CommitGuard.historyOf(table, latest);
      return LongStream.rangeClosed(version + 1, latest.version())
          .filter(later -> history.existing(later).wasMadeBy(id))
          .findFirst();
    } catch (FailedReadException | LanceIdxException unsure) {
      throw new LanceIdxException(
          "%s. It may have landed all the same, since the table can't be read just now. Look at its history before you try again."
              .formatted(failure.getMessage()),
          unsure);
    }
  }

  static boolean isLostRace(LanceIdxException failure) {
    return LOST_RACE.matcher(String.valueOf(failure.getMessage())).find();
  }

  /** Random, so that writers which have collided drift apart. */
  static void pause(int attempt) {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextInt(Math.min(MOST_PAUSE_MILLIS, 20 * attempt)));
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted between two attempts to commit.");
    }
  }
}
