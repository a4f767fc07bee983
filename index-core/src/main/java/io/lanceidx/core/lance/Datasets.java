package io.lanceidx.core.lance;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Version;

/**
 * Opens Lance datasets, and words their errors. Each dataset gets a Lance session of its own: a
 * shared one would remember a table that has since been dropped and recreated.
 */
final class Datasets {
  private static final Pattern SOURCE_POSITION =
      Pattern.compile(",? (location: )?\\S+\\.rs:[\\d:]+");

  private Datasets() {}

  static Dataset open(TableLocation location, VersionSelector selector) {
    Dataset latest =
        find(location, new ReadOptions.Builder())
            .orElseThrow(() -> new LanceIdxException(notFound(location)));
    if (selector instanceof VersionSelector.Latest) {
      return latest;
    }
    try (latest) {
      long version = resolve(latest, location, selector);
      return find(location, version)
          .orElseThrow(
              () ->
                  new LanceIdxException(
                      "Lance table %s has no version %d. It was never made, or has been cleaned up; the latest is %d."
                          .formatted(location, version, latest.version())));
    }
  }

  /** Opens exactly this version of exactly this table. */
  static Dataset open(TableVersion table) {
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
    return dataset;
  }

  /** The latest version, if there is a table. */
  static Optional<Dataset> find(TableLocation location) {
    return find(location, new ReadOptions.Builder());
  }

  private static Optional<Dataset> find(TableLocation location, long version) {
    return version < 1
        ? Optional.empty()
        : find(location, new ReadOptions.Builder().setVersion(version));
  }

  private static Optional<Dataset> find(TableLocation location, ReadOptions.Builder options) {
    try {
      return Optional.of(
          Dataset.open()
              .allocator(LanceRuntime.allocator())
              .uri(location.uri())
              .readOptions(options.setStorageOptions(location.storageOptions()).build())
              .build());
    } catch (Exception error) { // Native code throws IOException without declaring it.
      if (String.valueOf(error.getMessage()).contains("was not found")) {
        return Optional.empty();
      }
      throw failure("Can't open Lance table " + location, location, error);
    }
  }

  static Instant committedAt(Version version) {
    return version.getDataTime().toInstant();
  }

  /** Lance's error under our own words. It is not kept as the cause if it holds a secret. */
  static LanceIdxException failure(String what, TableLocation location, Exception error) {
    String message = String.valueOf(error.getMessage());
    boolean clean = location.redact(message).equals(message);
    return new LanceIdxException(what + ": " + describe(location, error), clean ? error : null);
  }

  /** Lance's message without secrets and Rust source positions. */
  static String describe(TableLocation location, Exception error) {
    String message = Objects.requireNonNullElse(error.getMessage(), error.toString());
    return SOURCE_POSITION.matcher(location.redact(message)).replaceAll("");
  }

  private static long resolve(Dataset latest, TableLocation location, VersionSelector selector) {
    if (selector instanceof VersionSelector.Tagged tagged) {
      try {
        return latest.tags().getVersion(tagged.tag());
      } catch (RuntimeException error) {
        throw failure(
            "Can't find tag '%s' of Lance table %s".formatted(tagged.tag(), location),
            location,
            error);
      }
    }
    if (selector instanceof VersionSelector.AsOf asOf) {
      return latest.listVersions().stream()
          .filter(version -> !committedAt(version).isAfter(asOf.time()))
          .mapToLong(Version::getId)
          .max()
          .orElseThrow(
              () ->
                  new LanceIdxException(
                      "Lance table %s has no version as old as %s."
                          .formatted(location, asOf.time())));
    }
    return ((VersionSelector.Numbered) selector).version();
  }

  private static String notFound(TableLocation location) {
    boolean missing = location.localFile("").filter(Files::notExists).isPresent();
    return "No Lance table at %s: %s."
        .formatted(
            location, missing ? "the path does not exist" : "there is no manifest under _versions");
  }
}
