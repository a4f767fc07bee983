package io.lanceidx.core.change;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.history.MemWalShards;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The version that a change is planned on, with the checks that lance-core leaves out. It ignores a
 * table's writer flags, and silently leaves out of a new version every index that it does not know.
 */
public record Head(Engine engine, VersionId id) {
  /**
   * The writer flags of the features that lance-core 7 preserves: deletion files, stable row ids,
   * format 2, table settings, base paths, and no transaction files.
   */
  private static final long KNOWN_FLAGS = 0b11_1111;

  /** Empty if there is no table. */
  public static Optional<Head> latest(Engine engine, TableLocation table) {
    return engine.storage().versions().latest(table).map(id -> new Head(engine, id));
  }

  /** Throws if the version was cleaned up, or its table replaced. */
  public static Head at(Engine engine, TableVersion version) {
    return new Head(engine, engine.snapshots().confirm(version.id()));
  }

  /** The same for a version of this table. */
  Head earlier(TableVersion version) {
    return version.id().equals(id) ? this : at(engine, version);
  }

  public TableLocation table() {
    return id.location();
  }

  public Snapshot snapshot() {
    return engine.snapshots().of(id);
  }

  public ManifestFile manifest() {
    try {
      return history().existing(id.number());
    } catch (FailedReadException failure) {
      throw refusal("its manifest can't be checked, as " + failure.getMessage());
    }
  }

  ManifestHistory history() {
    TableFiles.toChange(table());
    return engine.manifestsUpTo(id).orElseThrow();
  }

  /** Throws unless a commit on this version keeps all that the table holds. */
  ManifestFile requireSafe() {
    return requireSafe(Set.of());
  }

  /** The same for a commit that means to remove the indexes with these names. */
  public ManifestFile requireSafe(Set<String> dropped) {
    ManifestFile manifest = manifest();
    requireKnownFeatures(table(), manifest);
    if (manifest.repeatsFragmentIds()) {
      throw refusal(
          "two of its fragments have one id. Copy it with CREATE OR REPLACE TABLE ... AS SELECT");
    }
    List<Proto.IndexEntry> kept =
        manifest.indexes().stream().filter(index -> !dropped.contains(index.getName())).toList();
    Set<UUID> known = kept.isEmpty() ? Set.of() : engine.storage().versions().knownSegments(id);
    for (Proto.IndexEntry index : kept) {
      if (!known.contains(ManifestFile.uuidOf(index))) {
        throw refusal(
            "a commit would erase index '%s', whose version, %d, is from a newer Lance. Change the table with the tool that made the index, or drop it first with drop_index"
                .formatted(index.getName(), index.getVersion()));
      }
    }
    return manifest;
  }

  public static void requireKnownFeatures(TableLocation table, ManifestFile manifest) {
    long unknownFlags = manifest.featureFlags() & ~KNOWN_FLAGS;
    if (unknownFlags != 0) {
      throw new RefusedChangeException(
          table,
          "it uses a feature of a newer Lance (writer flags %d), which a change could break. Change it with the tool that made it"
              .formatted(unknownFlags));
    }
  }

  /** Throws unless new data files can join this version. Returns their format. */
  FileFormat requireRewritable() {
    requireSafe();
    String format = engine.storage().versions().fileFormat(id);
    return FileFormat.named(format)
        .orElseThrow(
            () ->
                refusal(
                    "its file format, %s, is not written. Overwrite the table to move it to a current format"
                        .formatted(format)));
  }

  /**
   * The same, and its rows can be changed. Rows that wait in a MemWAL would outlive a delete, and
   * hide an appended row of the same key.
   */
  public FileFormat requireChangeable() {
    Proto.MemWalDetails details = MemWalShards.detailsIn(manifest()).orElse(null);
    if (details != null
        && Failures.call(
            "Can't read the MemWAL of Lance table " + table(),
            table(),
            () -> {
              MemWalShards shards = new MemWalShards(TableFiles.toChange(table()));
              return !shards.generationsAfter(MemWalShards.mergedBy(details)).isEmpty()
                  || shards.hasUnflushedWrites();
            })) {
      throw refusal(
          "its MemWAL, Lance's write-ahead log, holds writes that are not yet merged into it. Merge them with the tool that wrote them, or copy the rows to a new table");
    }
    return requireRewritable();
  }

  /**
   * Whether data files that were written for an earlier version fit this one. Throws unless its
   * rows can be changed.
   */
  boolean takesFilesFor(TableVersion base) {
    Head written = earlier(base);
    FileFormat format = requireChangeable();
    return written.id.equals(id)
        || (manifest().hasFieldsOf(written.manifest()) && format == written.requireRewritable());
  }

  /** What made each version after an earlier one, up to this. It is "other" where nothing tells. */
  Set<String> operationsSince(TableVersion base) {
    ManifestHistory history = history();
    return LongStream.rangeClosed(base.version() + 1, id.number())
        .mapToObj(
            version -> history.transactionOf(version).map(CommitNotes::operationOf).orElse("other"))
        .collect(Collectors.toSet());
  }

  /** A MemWAL's writers go by the table's columns, and by its record of what has been merged. */
  void requireNoMemWal() {
    if (MemWalShards.detailsIn(manifest()).isPresent()) {
      throw refusal(
          "it has a MemWAL, Lance's write-ahead log, whose rows and writers need the table's columns as they are. Merge and remove it with the tool that made it, or copy the rows to a new table");
    }
  }

  RefusedChangeException refusal(String reason) {
    return new RefusedChangeException(table(), reason);
  }
}
