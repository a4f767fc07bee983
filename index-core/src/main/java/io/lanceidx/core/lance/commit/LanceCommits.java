package io.lanceidx.core.lance.commit;

import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.storage.Commits;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;

/**
 * Commits through lance-core, with its own retries turned off. They apply a change to whichever
 * version is the latest without asking whether it still fits, and apply it again if the store kept
 * the first attempt but its reply was lost.
 */
public final class LanceCommits implements Commits {
  /**
   * Given read version 0, Lance overwrites a table that has appeared meanwhile. Given one that it
   * can't find, it commits version 1.
   */
  private static final long NO_SUCH_VERSION = Integer.MAX_VALUE;

  @Override
  public long commit(VersionId latest, Operation operation, UUID id, Map<String, String> notes) {
    VersionId read = operation instanceof Operation.Append append ? append.base() : latest;
    return Datasets.use(
        read,
        "commit to",
        dataset ->
            execute(
                read.location(),
                withFormat(new CommitBuilder(dataset), operation),
                transaction(id, notes, read.number())
                    .operation(LanceOperations.of(operation, dataset))));
  }

  @Override
  public long commitFirst(
      TableLocation table, Operation operation, UUID id, Map<String, String> notes) {
    return execute(
        table,
        withFormat(new CommitBuilder(table.uri(), LanceRuntime.allocator()), operation),
        transaction(id, notes, NO_SUCH_VERSION)
            .operation(LanceOperations.of((Operation.Overwrite) operation)));
  }

  private static Transaction.Builder transaction(
      UUID id, Map<String, String> notes, long readVersion) {
    return new Transaction.Builder()
        .uuid(id.toString())
        .transactionProperties(notes)
        .readVersion(readVersion);
  }

  private static long execute(
      TableLocation table, CommitBuilder commit, Transaction.Builder change) {
    // A table's settings can ask for Lance's cleanup, which deletes files that branches need.
    commit.maxRetries(1).skipAutoCleanup(true).writeParams(S3Settings.lanceOptions(table));
    try (Transaction transaction = change.build();
        Dataset committed = commit.execute(transaction)) {
      return committed.version();
    } catch (Exception error) { // Native code throws IOException without declaring it.
      String message =
          "Can't commit to Lance table %s: %s".formatted(table, Failures.describe(table, error));
      throw error instanceof IOException ? new StoreFailed(message) : new Rejected(message);
    }
  }

  /** A commit does not take the name of a format that a file writer takes. */
  private static CommitBuilder withFormat(CommitBuilder commit, Operation operation) {
    return operation instanceof Operation.Overwrite overwrite
        ? commit.storageFormat("v" + overwrite.target().format().toString().replace('.', '_'))
        : commit;
  }
}
