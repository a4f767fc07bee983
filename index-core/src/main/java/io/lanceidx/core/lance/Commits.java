package io.lanceidx.core.lance;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.operation.Append;
import org.lance.operation.Operation;
import org.lance.operation.Overwrite;

/** Makes staged fragments part of a table: all of them in one new version, or none. */
public final class Commits {
  /** Each retry follows another writer's success, so this many can commit at the same moment. */
  private static final int RETRIES = 100;

  /**
   * Given read version 0, Lance overwrites a table that has appeared meanwhile. Given one that it
   * can't find, it commits version 1, which the store lets only one writer do.
   */
  private static final long NO_SUCH_VERSION = Integer.MAX_VALUE;

  private Commits() {}

  /** Lands beside other appends, and fails if the table was replaced since {@code base}. */
  public static void append(TableVersion base, StagedFragments staged) {
    if (staged.fragments().isEmpty()) {
      return;
    }
    try (Dataset dataset = Datasets.open(base)) {
      Append append = Append.builder().fragments(staged.fragments()).build();
      CommitBuilder commit = new CommitBuilder(dataset).maxRetries(RETRIES);
      execute(commit, base.location(), base.version(), append);
    }
  }

  /** Replaces the table's rows, columns and indexes, or makes the table. */
  public static void overwrite(WriteTarget target, StagedFragments staged) {
    if (!Snapshots.exists(target.location()) && create(target, staged)) {
      return;
    }
    try (Dataset latest = Datasets.open(target.location(), VersionSelector.LATEST)) {
      CommitBuilder commit =
          new CommitBuilder(latest).storageFormat(target.format().commitName()).maxRetries(RETRIES);
      execute(commit, target.location(), latest.version(), contents(target, staged));
    }
  }

  /** Makes the table. False, with nothing changed, if another writer has made it first. */
  public static boolean create(WriteTarget target, StagedFragments staged) {
    TableLocation location = target.location();
    if (Snapshots.exists(location)) {
      return false;
    }

    CommitBuilder commit =
        new CommitBuilder(location.uri(), LanceRuntime.allocator())
            .storageFormat(target.format().commitName())
            .maxRetries(0);
    try {
      execute(commit, location, NO_SUCH_VERSION, contents(target, staged));
      return true;
    } catch (LanceIdxException failure) {
      if (!Snapshots.exists(location)) {
        throw failure;
      }
      // A store can report a failure for a request that it carried out.
      return Snapshots.load(location, VersionSelector.LATEST).fragments().stream()
          .anyMatch(fragment -> staged.startsWith(fragment.dataFile()));
    }
  }

  private static Overwrite contents(WriteTarget target, StagedFragments staged) {
    return Overwrite.builder().fragments(staged.fragments()).schema(target.schema()).build();
  }

  private static void execute(
      CommitBuilder commit, TableLocation location, long readVersion, Operation operation) {
    try (Transaction transaction =
        new Transaction.Builder().readVersion(readVersion).operation(operation).build()) {
      commit.writeParams(location.storageOptions()).execute(transaction).close();
    } catch (Exception error) { // Native code throws IOException without declaring it.
      throw Datasets.failure("Can't commit to Lance table " + location, location, error);
    }
  }
}
