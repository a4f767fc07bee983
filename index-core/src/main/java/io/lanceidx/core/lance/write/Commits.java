package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.LanceRuntime;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Optional;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.operation.Append;
import org.lance.operation.Overwrite;
import org.lance.operation.Update;

/** Makes staged fragments part of a table: all of them in one new version, or none. */
public final class Commits {
  /**
   * Given read version 0, Lance overwrites a table that has appeared meanwhile. Given one that it
   * can't find, it commits version 1, which the store lets only one writer do.
   */
  private static final long NO_SUCH_VERSION = Integer.MAX_VALUE;

  private Commits() {}

  /**
   * Lands beside other appends. Fails if the table was replaced, or its schema changed, since
   * {@code base}.
   */
  public static void append(TableVersion base, StagedFragments staged) {
    if (staged.fragments().isEmpty()) {
      return;
    }
    TableLocation table = base.location();
    try (Dataset planned = Datasets.open(base)) {
      ManifestFile schema = CommitGuard.manifestOf(table, planned);
      Append append = Append.builder().fragments(staged.fragments()).build();
      long version =
          new Committer(table)
              .commit(
                  latest -> {
                    CommitGuard.requireChangeable(table, latest);
                    if (!CommitGuard.manifestOf(table, latest).hasFieldsOf(schema)) {
                      throw schemaChanged(table, "Nothing was appended");
                    }
                    staged.requireWhole(table);
                    return new Committer.Attempt(
                        new CommitBuilder(planned), base.version(), append);
                  });
      if (version > base.version() + 1) {
        takeBackIfLate(table, version, schema, staged);
      }
    }
  }

  /**
   * Lance looks for the latest version once more after our check, and can't be told not to. A
   * schema change that lands in that instant is found here, and the rows are removed again.
   */
  private static void takeBackIfLate(
      TableLocation table, long version, ManifestFile planned, StagedFragments staged) {
    ManifestFile landed = CommitGuard.landedManifest(table, version).orElse(planned);
    if (landed.hasFieldsOf(planned)) {
      return;
    }
    long undone = StrayRows.among(table, landed, staged).remove();
    throw schemaChanged(
        table,
        "Its rows landed as version %d, and version %d removed them".formatted(version, undone));
  }

  private static LanceIdxException schemaChanged(TableLocation table, String outcome) {
    return new LanceIdxException(
        "Can't append to Lance table %s: its schema was changed while the rows were written. %s. Run the append again."
            .formatted(table, outcome));
  }

  /**
   * Replaces all rows, those that others have added since {@code base} too. The columns stay, and
   * so do the indexes, which then cover nothing.
   */
  public static void replaceRows(TableVersion base, StagedFragments staged) {
    TableLocation table = base.location();
    try (Dataset planned = Datasets.open(base)) {
      ManifestFile schema = CommitGuard.manifestOf(table, planned);
      FileFormat format = CommitGuard.requireChangeable(table, planned);
      long version =
          new Committer(table)
              .commit(
                  latest -> {
                    ManifestFile now = CommitGuard.manifestOf(table, latest);
                    if (CommitGuard.requireChangeable(table, latest) != format
                        || !now.hasFieldsOf(schema)) {
                      throw CommitGuard.refusal(
                          table,
                          "its schema was changed while the rows were written. Nothing was replaced. Run the statement again");
                    }
                    staged.requireWhole(table);
                    List<Long> all =
                        now.fragments().keySet().stream().map(Integer::longValue).toList();
                    return new Committer.Attempt(
                        new CommitBuilder(latest),
                        latest.version(),
                        Update.builder()
                            .removedFragmentIds(all)
                            .newFragments(staged.fragments())
                            .build());
                  });
      // Rows that landed in the last instant, such as those of another overwrite, are still there.
      CommitGuard.landedManifest(table, version)
          .map(landed -> StrayRows.beside(table, landed, staged))
          .filter(StrayRows::exist)
          .ifPresent(StrayRows::remove);
    }
  }

  /** Replaces the table's rows, columns and indexes, or makes the table. */
  public static void overwrite(WriteTarget target, StagedFragments staged) {
    TableLocation table = target.location();
    if (!SnapshotLoader.exists(table) && create(target, staged)) {
      return;
    }
    new Committer(table)
        .commit(
            latest -> {
              requireOverwritable(table, latest);
              staged.requireWhole(table);
              CommitBuilder commit =
                  new CommitBuilder(latest).storageFormat(target.format().commitName());
              return new Committer.Attempt(commit, latest.version(), contents(target, staged));
            });
  }

  /**
   * Throws before any row is written if an overwrite would be refused. Returns the primary key of
   * the table that is there.
   */
  public static List<List<String>> requireOverwritable(TableLocation table) {
    try (Dataset latest = Datasets.find(table).orElse(null)) {
      return latest == null
          ? List.of()
          : requireOverwritable(table, latest).map(ManifestFile::primaryKey).orElse(List.of());
    }
  }

  /**
   * An overwrite keeps nothing but the history, so it may go unchecked where no check is possible.
   */
  private static Optional<ManifestFile> requireOverwritable(TableLocation table, Dataset latest) {
    return TableFiles.of(table)
        .map(
            any -> {
              ManifestFile manifest = CommitGuard.manifestOf(table, latest);
              CommitGuard.requireKnownFeatures(table, manifest);
              CommitGuard.requireNoMemWal(table, manifest);
              return manifest;
            });
  }

  /** Makes the table. False, with nothing changed, if another writer has made it first. */
  public static boolean create(WriteTarget target, StagedFragments staged) {
    TableLocation table = target.location();
    if (SnapshotLoader.exists(table)) {
      return false;
    }
    staged.requireWhole(table);
    Committer committer = new Committer(table);
    CommitBuilder commit =
        new CommitBuilder(table.uri(), LanceRuntime.allocator())
            .storageFormat(target.format().commitName());
    try {
      committer.execute(new Committer.Attempt(commit, NO_SUCH_VERSION, contents(target, staged)));
    } catch (LanceIdxException failure) {
      if (committer.landedAfter(0, failure).isEmpty()) {
        if (SnapshotLoader.exists(table)) {
          return false;
        }
        throw failure;
      }
    }
    committer.takeBackIfDropped(1);
    return true;
  }

  private static Overwrite contents(WriteTarget target, StagedFragments staged) {
    return Overwrite.builder().fragments(staged.fragments()).schema(target.schema()).build();
  }
}
