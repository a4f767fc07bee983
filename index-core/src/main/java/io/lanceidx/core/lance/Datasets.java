package io.lanceidx.core.lance;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Version;

/**
 * Opens Lance datasets, and words their errors. Each dataset gets a Lance session of its own: a
 * shared one would remember a table that has since been dropped and recreated.
 */
public final class Datasets {
  /** How Lance words a request that the store refused or did not answer. */
  private static final Pattern FAILED_REQUEST =
      Pattern.compile(
          "(?i)error performing|error sending request|lacked (the necessary privileges|valid authentication)"
              + "|Generic (S3|GCS|MicrosoftAzure) error|permission denied|input/output error|too many open files|timed out");

  private static final Pattern NOT_FOUND = Pattern.compile("(?i)not found|NoSuchKey");
  private static final Pattern SOURCE_POSITION =
      Pattern.compile(",? (location: )?\\S+\\.rs:[\\d:]+");

  private Datasets() {}

  public static Dataset openLatest(TableLocation location) {
    return find(location).orElseThrow(() -> new LanceIdxException(notFound(location)));
  }

  /** Opens exactly this version of exactly this table. */
  public static Dataset open(TableVersion table) {
    Dataset dataset =
        find(table.location(), table.version())
            .orElseThrow(
                () ->
                    new LanceIdxException(
                        "Version %d of Lance table %s is gone: it was cleaned up, or the table was dropped, after the query chose it. Read the table again."
                            .formatted(table.version(), table.location())));
    if (!committedAt(dataset.getVersion()).equals(table.committedAt())) {
      dataset.close();
      throw new LanceIdxException(
          "Lance table %s was dropped and recreated after the query chose its version %d. Read the table again."
              .formatted(table.location(), table.version()));
    }
    if (table.mended() == null) {
      return dataset;
    }
    dataset.close();
    return openAs(table.location(), table.mended().value());
  }

  /**
   * Opens the table's files as a manifest describes them that was never committed. That shows what
   * a change would do before it is made.
   *
   * @param manifest its protobuf, which must have the number of a version that exists
   */
  public static Dataset openAs(TableLocation location, byte[] manifest) {
    ByteBuffer direct = ByteBuffer.allocateDirect(manifest.length).put(manifest).flip();
    return find(location, new ReadOptions.Builder().setSerializedManifest(direct))
        .orElseThrow(() -> new LanceIdxException(notFound(location)));
  }

  /** The latest version, if there is a table. */
  public static Optional<Dataset> find(TableLocation location) {
    return find(location, new ReadOptions.Builder());
  }

  public static Optional<Dataset> find(TableLocation location, long version) {
    return version < 1
        ? Optional.empty()
        : find(location, new ReadOptions.Builder().setVersion(version));
  }

  private static Optional<Dataset> find(TableLocation location, ReadOptions.Builder options) {
    BufferAllocator allocator = LanceRuntime.allocator();
    try {
      return Optional.of(
          Dataset.open()
              .allocator(allocator)
              .uri(location.uri())
              .readOptions(options.setStorageOptions(S3Settings.lanceOptions(location)).build())
              .build());
    } catch (Exception error) { // Native code throws IOException without declaring it.
      if (String.valueOf(error.getMessage()).contains("was not found")) {
        return Optional.empty();
      }
      throw failure("Can't open Lance table " + location, location, error);
    }
  }

  /** Runs a Lance call, and words its failure. */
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

  /** What Lance's failure to read a file says about that file. */
  public static UnusableFileException fileProblem(TableLocation location, Exception error) {
    String message = describe(location, error);
    return FAILED_REQUEST.matcher(message).find() && !NOT_FOUND.matcher(message).find()
        ? new FailedReadException(message)
        : new DamagedFileException("it can't be read (" + message + ")");
  }

  public static Instant committedAt(Version version) {
    return version.getDataTime().toInstant();
  }

  /** Lance's error under our own words. It is not kept as the cause if it holds a secret. */
  public static LanceIdxException failure(String what, TableLocation location, Exception error) {
    String message = String.valueOf(error.getMessage());
    boolean clean = location.redact(message).equals(message) && error.getCause() == null;
    return new LanceIdxException(what + ": " + describe(location, error), clean ? error : null);
  }

  /** Lance's message without secrets and Rust source positions. */
  public static String describe(TableLocation location, Exception error) {
    String message = Objects.requireNonNullElse(error.getMessage(), error.toString());
    return SOURCE_POSITION.matcher(location.redact(message)).replaceAll("");
  }

  private static String notFound(TableLocation location) {
    boolean missing =
        location.store() == TableLocation.Store.LOCAL && Files.notExists(Path.of(location.uri()));
    return "No Lance table at %s: %s."
        .formatted(
            location, missing ? "the path does not exist" : "there is no manifest under _versions");
  }
}
