package io.lanceidx.core.lance.runtime;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.table.Registration;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Version;

/**
 * Opens Lance datasets, and keeps the idle ones for a moment, so that the steps of a query share
 * one. Each has a Lance session of its own: a shared one would remember a table that has since been
 * dropped and recreated.
 */
public final class Datasets {
  /** Work on an open version, which it must not change or keep. */
  public interface Work<T> {
    T on(Dataset version) throws Exception;
  }

  /** A dataset is here or with one borrower, never both. Its location includes its credentials. */
  private static final Cache<VersionId, Dataset> IDLE =
      Caffeine.newBuilder()
          .maximumSize(32)
          .expireAfterWrite(Duration.ofSeconds(30))
          .executor(Runnable::run)
          .scheduler(Scheduler.systemScheduler())
          .<VersionId, Dataset>evictionListener(
              (version, dataset, cause) -> requireNonNull(dataset).close())
          .build();

  private Datasets() {}

  /** The latest version, if there is a table. */
  public static Optional<VersionId> find(TableLocation location) {
    return open(location, new ReadOptions.Builder()).map(dataset -> keep(location, dataset));
  }

  public static Optional<VersionId> find(TableLocation location, long number) {
    return open(location, number).map(dataset -> keep(location, dataset));
  }

  /**
   * Lends the work an open version. {@code purpose} words its failure, as in "list the tags of".
   */
  public static <T> T use(VersionId version, String purpose, Work<T> work) {
    Dataset dataset = borrow(version);
    try {
      return Failures.call(
          "Can't %s Lance table %s".formatted(purpose, version.location()),
          version.location(),
          () -> work.on(dataset));
    } finally {
      giveBack(version, dataset);
    }
  }

  /** The version may be gone by now, which shows only when a file is read. */
  public static Dataset borrow(VersionId version) {
    Dataset idle = IDLE.asMap().remove(version);
    return idle == null ? open(version) : idle;
  }

  public static void giveBack(VersionId version, Dataset dataset) {
    if (!ServedDatasets.lasts(version.location())
        || IDLE.asMap().putIfAbsent(version, dataset) != null) {
      dataset.close();
    }
  }

  private static VersionId keep(TableLocation location, Dataset dataset) {
    VersionId version = idOf(location, dataset.getVersion());
    giveBack(version, dataset);
    return version;
  }

  /** Asks the store for exactly this version of exactly this table. The caller closes it. */
  public static Dataset open(VersionId version) {
    Optional<Dataset> found = open(version.location(), version.number());
    Optional<VersionId> id = found.map(dataset -> idOf(version.location(), dataset.getVersion()));
    if (!id.equals(Optional.of(version))) {
      found.ifPresent(Dataset::close);
    }
    version.requireStill(id);
    return found.orElseThrow();
  }

  /**
   * Opens the table's files as a manifest describes them that was never committed. The caller
   * closes it.
   *
   * @param manifest its protobuf, which must have the number of a version that exists
   */
  public static Dataset openAs(TableLocation location, byte[] manifest) {
    ByteBuffer direct = ByteBuffer.allocateDirect(manifest.length).put(manifest).flip();
    return open(location, new ReadOptions.Builder().setSerializedManifest(direct))
        .orElseThrow(location::noTable);
  }

  public static VersionId idOf(TableLocation location, Version version) {
    return new VersionId(location, version.getId(), version.getDataTime().toInstant());
  }

  private static Optional<Dataset> open(TableLocation location, long number) {
    return number < 1
        ? Optional.empty()
        : open(location, new ReadOptions.Builder().setVersion(number));
  }

  private static Optional<Dataset> open(TableLocation location, ReadOptions.Builder options) {
    BufferAllocator allocator = LanceRuntime.allocator();
    ReadOptions all = options.setStorageOptions(S3Settings.lanceOptions(location)).build();
    Optional<Registration> entry = ServedDatasets.entryOf(location);
    try {
      return Optional.of(
          entry.isPresent()
              ? ServedDatasets.open(location, entry.get(), all)
              : Dataset.open().allocator(allocator).uri(location.uri()).readOptions(all).build());
    } catch (Exception error) { // Native code throws IOException without declaring it.
      String message = String.valueOf(error.getMessage());
      // Where Lance has asked a service, those words may be a gateway's.
      if (message.contains("was not found")
          && !location.isManaged()
          && (entry.isEmpty() || message.contains("_versions"))) {
        return Optional.empty();
      }
      throw Failures.failure("Can't open Lance table " + location, location, error);
    }
  }
}
