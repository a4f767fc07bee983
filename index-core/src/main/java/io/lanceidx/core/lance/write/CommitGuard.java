package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.history.MemWalShards;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.lance.Dataset;
import org.lance.index.Index;
import org.slf4j.LoggerFactory;

/**
 * Refuses a commit that would harm a table from a newer Lance. lance-core ignores the table's
 * writer flags, and silently leaves out of the new version every index that it does not know.
 */
public final class CommitGuard {
  /**
   * The writer flags of the features that lance-core 7 preserves: deletion files, stable row ids,
   * format 2, table settings, base paths, and no transaction files.
   */
  private static final long KNOWN_FLAGS = 0b11_1111;

  private CommitGuard() {}

  /**
   * Throws unless a commit on this version keeps all that the table holds. Returns its manifest.
   */
  static ManifestFile requireSafe(TableLocation table, Dataset version) {
    return requireSafe(table, version, index -> false);
  }

  /** The same for a commit that means to remove the indexes whose names pass {@code dropped}. */
  static ManifestFile requireSafe(TableLocation table, Dataset version, Predicate<String> dropped) {
    ManifestFile manifest = manifestOf(table, version);
    requireKnownFeatures(table, manifest);
    if (manifest.repeatsFragmentIds()) {
      throw refusal(
          table,
          "two of its fragments have one id. Copy it with CREATE OR REPLACE TABLE ... AS SELECT");
    }
    List<Proto.IndexEntry> kept =
        manifest.indexes().stream().filter(index -> !dropped.test(index.getName())).toList();
    if (kept.isEmpty()) {
      return manifest;
    }
    Set<UUID> known =
        Datasets.call("Can't list the indexes of Lance table " + table, table, version::getIndexes)
            .stream()
            .map(Index::uuid)
            .collect(Collectors.toSet());
    for (Proto.IndexEntry index : kept) {
      if (!known.contains(ManifestFile.uuidOf(index))) {
        throw refusal(
            table,
            "a commit would erase index '%s', whose version, %d, is from a newer Lance. Change the table with the tool that made the index, or drop it first with drop_index"
                .formatted(index.getName(), index.getVersion()));
      }
    }
    return manifest;
  }

  static void requireKnownFeatures(TableLocation table, ManifestFile manifest) {
    long unknownFlags = manifest.featureFlags() & ~KNOWN_FLAGS;
    if (unknownFlags != 0) {
      throw refusal(
          table,
          "it uses a feature of a newer Lance (writer flags %d), which a change could break. Change it with the tool that made it"
              .formatted(unknownFlags));
    }
  }

  /**
   * A MemWAL's writers go by the table's columns, and by its record of what has been merged. Throws
   * if the table has one.
   */
  static void requireNoMemWal(TableLocation table, ManifestFile manifest) {
    if (MemWalShards.detailsIn(manifest).isPresent()) {
      throw refusal(
          table,
          "it has a MemWAL, Lance's write-ahead log, whose rows and writers need the table's columns as they are. Merge and remove it with the tool that made it, or copy the rows to a new table");
    }
  }

  /**
   * Rows that wait in a MemWAL would outlive a delete, and hide an appended row of the same key.
   */
  private static void requireAllMerged(TableLocation table, ManifestFile manifest) {
    Proto.MemWalDetails details = MemWalShards.detailsIn(manifest).orElse(null);
    if (details != null
        && Datasets.call(
            "Can't read the MemWAL of Lance table " + table,
            table,
            () -> {
              MemWalShards shards = new MemWalShards(filesOf(table));
              return !shards.generationsAfter(MemWalShards.mergedBy(details)).isEmpty()
                  || shards.hasUnflushedWrites();
            })) {
      throw refusal(
          table,
          "its MemWAL, Lance's write-ahead log, holds writes that are not yet merged into it. Merge them with the tool that wrote them, or copy the rows to a new table");
    }
  }

  /** Throws unless the rows and columns of this version can be changed. Returns its file format. */
  public static FileFormat requireChangeable(TableVersion table) {
    try (Dataset version = Datasets.open(table)) {
      return requireChangeable(table.location(), version);
    }
  }

  static FileFormat requireChangeable(TableLocation table, Dataset version) {
    requireAllMerged(table, manifestOf(table, version));
    return requireRewritable(table, version);
  }

  /** Throws unless new data files can join this version. Returns their format. */
  static FileFormat requireRewritable(TableLocation table, Dataset version) {
    requireSafe(table, version);
    String format = version.getLanceFileFormatVersion();
    return FileFormat.named(format)
        .orElseThrow(
            () ->
                refusal(
                    table,
                    "its file format, %s, is not written. Overwrite the table to move it to a current format"
                        .formatted(format)));
  }

  static ManifestFile manifestOf(TableVersion table) {
    try (Dataset version = Datasets.open(table)) {
      return manifestOf(table.location(), version);
    }
  }

  /**
   * The version that a commit has made. Empty if it can't be read: to fail then would invite a
   * second commit.
   */
  static Optional<ManifestFile> landedManifest(TableLocation table, long version) {
    try (Dataset dataset = Datasets.find(table, version).orElseThrow()) {
      return Optional.of(manifestOf(table, dataset));
    } catch (LanceIdxException | NoSuchElementException unreadable) {
      LoggerFactory.getLogger(CommitGuard.class)
          .warn("Version {} of {} could not be checked.", version, table, unreadable);
      return Optional.empty();
    }
  }

  static ManifestFile manifestOf(TableLocation table, Dataset version) {
    try {
      return historyOf(table, version).existing(version.version());
    } catch (FailedReadException failure) {
      throw refusal(table, "its manifest can't be checked, as " + failure.getMessage());
    }
  }

  static ManifestHistory historyOf(TableLocation table, Dataset newest) {
    filesOf(table);
    return ManifestHistory.of(table, Datasets.committedAt(newest.getVersion())).orElseThrow();
  }

  public static TableFiles filesOf(TableLocation table) {
    return TableFiles.of(table)
        .orElseThrow(
            () ->
                refusal(
                    table,
                    "its files can't be checked for what a change would erase. Install Hadoop's file system for this store"));
  }

  static LanceIdxException refusal(TableLocation table, String reason) {
    return new LanceIdxException("Can't change Lance table %s: %s.".formatted(table, reason));
  }
}
