package io.lanceidx.core.lance.commit;

import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.lance.write.FragmentForms;
import io.lanceidx.core.storage.Commits;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.fragment.DeletionFile;
import org.lance.fragment.DeletionFileType;
import org.lance.index.Index;
import org.lance.operation.Append;
import org.lance.operation.CreateIndex;
import org.lance.operation.Delete;
import org.lance.operation.Overwrite;
import org.lance.operation.ReserveFragments;
import org.lance.operation.Rewrite;
import org.lance.operation.RewriteGroup;
import org.lance.operation.Update;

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
  public long commit(VersionId latest, Operation operation, UUID id) {
    VersionId read = operation instanceof Operation.Append append ? append.base() : latest;
    return Datasets.use(
        read,
        "commit to",
        dataset ->
            execute(
                read.location(),
                withFormat(new CommitBuilder(dataset), operation),
                new Transaction.Builder()
                    .uuid(id.toString())
                    .readVersion(read.number())
                    .operation(toLance(operation, dataset))));
  }

  @Override
  public long commitFirst(TableLocation table, Operation operation, UUID id) {
    return execute(
        table,
        withFormat(new CommitBuilder(table.uri(), LanceRuntime.allocator()), operation),
        new Transaction.Builder()
            .uuid(id.toString())
            .readVersion(NO_SUCH_VERSION)
            .operation(toLance((Operation.Overwrite) operation)));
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

  private static org.lance.operation.Operation toLance(Operation operation, Dataset read) {
    if (operation instanceof Operation.Append append) {
      return Append.builder().fragments(added(append.rows())).build();
    }
    if (operation instanceof Operation.Update update) {
      return toLance(update, read);
    }
    if (operation instanceof Operation.Overwrite overwrite) {
      return toLance(overwrite);
    }
    if (operation instanceof Operation.ReserveIds ids) {
      return ReserveFragments.builder().numFragments(ids.count()).build();
    }
    if (operation instanceof Operation.Rewrite rewrite) {
      return toLance(rewrite, read);
    }
    if (operation instanceof Operation.ReplaceSegments segments) {
      return CreateIndex.builder()
          .withNewIndices(segments.added().stream().map(LanceCommits::toLance).toList())
          .withRemovedIndices(
              read.getIndexes().stream()
                  .filter(old -> segments.removed().contains(old.uuid()))
                  .toList())
          .build();
    }
    return new SchemaProjection(StoredSchema.parse(((Operation.ReplaceSchema) operation).schema()));
  }

  private static Overwrite toLance(Operation.Overwrite overwrite) {
    return Overwrite.builder()
        .fragments(added(overwrite.rows()))
        .schema(StoredSchema.of(overwrite.target()))
        .build();
  }

  private static org.lance.operation.Operation toLance(Operation.Update update, Dataset read) {
    List<FragmentMetadata> shrunk = new ArrayList<>();
    List<Long> emptied = new ArrayList<>();
    for (StagedDeletion deletion : update.deletions()) {
      StagedDeletion.File file = deletion.file();
      if (file == null) {
        emptied.add((long) deletion.fragment());
        continue;
      }
      FragmentMetadata old = read.getFragment(deletion.fragment()).metadata();
      shrunk.add(
          new FragmentMetadata(
              old.getId(),
              old.getFiles(),
              old.getPhysicalRows(),
              new DeletionFile(
                  file.id(),
                  file.readVersion(),
                  old.getPhysicalRows() - deletion.liveRows(),
                  file.suffix().equals("bin") ? DeletionFileType.BITMAP : DeletionFileType.ARRAY,
                  null),
              old.getRowIdMeta(),
              old.getCreatedAtVersionMeta(),
              old.getLastUpdatedAtVersionMeta()));
    }
    return update.rows().size() == 0
        ? Delete.builder()
            .updatedFragments(shrunk)
            .deletedFragmentIds(emptied)
            .predicate("")
            .build()
        : Update.builder()
            .updatedFragments(shrunk)
            .removedFragmentIds(emptied)
            .newFragments(added(update.rows()))
            .build();
  }

  private static Rewrite toLance(Operation.Rewrite rewrite, Dataset read) {
    AtomicInteger nextId = new AtomicInteger(rewrite.firstId());
    List<RewriteGroup> groups = new ArrayList<>();
    for (Rewrites.Merged merged : rewrite.merges()) {
      groups.add(
          RewriteGroup.builder()
              .oldFragments(
                  merged.merge().ids().stream().map(id -> read.getFragment(id).metadata()).toList())
              .newFragments(
                  FragmentForms.toLance(
                      merged.result(), () -> rewrite.firstId() == 0 ? 0 : nextId.getAndIncrement()))
              .build());
    }
    return Rewrite.builder().groups(groups).build();
  }

  private static Index toLance(StagedSegment segment) {
    return Index.builder()
        .uuid(segment.id())
        .name(segment.index())
        .fields(segment.fieldIds())
        .fragments(segment.fragments())
        .datasetVersion(segment.builtFrom())
        .indexDetails(segment.details().value())
        .indexVersion(segment.version())
        .createdAt(Instant.now())
        .build();
  }

  private static List<FragmentMetadata> added(StagedFragments rows) {
    return FragmentForms.toLance(rows, () -> 0);
  }
}
