package io.lanceidx.core.history;

import com.google.protobuf.InvalidProtocolBufferException;
import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The manifests of one table, up to some version. Cleanup may have removed any but the newest. Each
 * call throws {@link FailedReadException} if the store does not answer.
 */
public final class ManifestHistory {
  /** {@code newestAt} tells the table from one that was later recreated at its path. */
  private record Key(String table, Instant newestAt, long version)
      implements ReadCache.Key<Optional<ManifestFile>> {
    @Override
    public long heapBytes(Optional<ManifestFile> manifest) {
      return manifest.map(ManifestFile::heapBytes).orElse(0L);
    }
  }

  private final TableLocation table;
  private final TableFiles files;
  private final Instant newestAt;
  private final ReadCache cache;

  /** Lance names all of a table's manifests in one of two ways. The last that worked goes first. */
  private int naming;

  private ManifestHistory(VersionId newest, TableFiles files, ReadCache cache) {
    this.table = newest.location();
    this.files = files;
    this.newestAt = newest.committedAt();
    this.cache = cache;
  }

  /** Up to the given version. Empty on a store whose files can't be reached. */
  public static Optional<ManifestHistory> of(VersionId newest, ReadCache cache) {
    return TableFiles.of(newest.location()).map(files -> new ManifestHistory(newest, files, cache));
  }

  /** Where what follows from these manifests is kept. */
  ReadCache cache() {
    return cache;
  }

  /** Empty if it was cleaned up. */
  public Optional<ManifestFile> at(long version) {
    return cache.get(
        new Key(table.identity(), newestAt, version), new ReadMetrics(), () -> read(version));
  }

  /** A version that Lance has just opened, so that not finding it says nothing about the table. */
  public ManifestFile existing(long version) {
    return cache
        .get(
            new Key(table.identity(), newestAt, version),
            new ReadMetrics(),
            () -> Optional.of(read(version).orElseThrow(() -> notFound(version))))
        .orElseThrow(() -> notFound(version));
  }

  private static FailedReadException notFound(long version) {
    return new FailedReadException("the manifest of version " + version + " was not found");
  }

  private Optional<ManifestFile> read(long version) {
    List<String> paths = ManifestNames.pathsOf(version);
    for (int way : new int[] {naming, 1 - naming}) {
      try {
        byte[] bytes = files.readAll(paths.get(way));
        naming = way;
        return Optional.of(new ManifestFile(bytes));
      } catch (DamagedFileException missingOrUseless) {
        // The other naming may find it.
      }
    }
    return Optional.empty();
  }

  /**
   * Finds, by bisection, the first version in which a condition holds, as it must in {@code to}.
   * Empty if the version before it was cleaned up, or there is none.
   */
  public Optional<ManifestFile> arrival(long to, Predicate<ManifestFile> condition) {
    long with = firstWhere(0, to, condition);
    return with < 2 ? Optional.empty() : at(with - 1).flatMap(before -> at(with));
  }

  /**
   * An early version after {@code from} in which a condition holds, as it must in {@code to}. It is
   * the earliest that is left, unless tags have kept others.
   */
  public ManifestFile survivorAfter(long from, long to, Predicate<ManifestFile> condition) {
    return existing(firstWhere(from, to, condition));
  }

  private long firstWhere(long from, long to, Predicate<ManifestFile> condition) {
    long without = from;
    long with = to;
    while (with - without > 1) {
      long middle = without + (with - without) / 2;
      if (at(middle).filter(condition).isPresent()) {
        with = middle;
      } else {
        without = middle;
      }
    }
    return with;
  }

  /** The same as the next method, by the version's number. */
  public Optional<Proto.TransactionRecord> transactionOf(long version) {
    return at(version).flatMap(this::transactionOf);
  }

  /** The change that made a version. Empty if its record is gone. */
  public Optional<Proto.TransactionRecord> transactionOf(ManifestFile manifest) {
    if (manifest.inlineTransaction().isPresent() || manifest.transactionFile().isEmpty()) {
      return manifest.inlineTransaction();
    }
    try {
      return Optional.of(
          Proto.TransactionRecord.parseFrom(
              files.readAll("_transactions/" + manifest.transactionFile())));
    } catch (DamagedFileException | InvalidProtocolBufferException gone) {
      return Optional.empty();
    }
  }
}
