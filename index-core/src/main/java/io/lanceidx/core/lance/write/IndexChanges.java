package io.lanceidx.core.lance.write;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.history.MemWalShards;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.OptimizeOptions;
import org.lance.operation.CreateIndex;

/** Tells which indexes a column can have, and extends and drops those of any type. */
public final class IndexChanges {

  /** Longer than Lance waits for a store that does not answer. */
  private static final Duration MOST_IDLE = Duration.ofMinutes(5);

  private IndexChanges() {}

  /** The kinds that Lance can build on a column and queries can use, or why there is none. */
  public static Outcome<List<IndexKind>> kindsFor(TableVersion table, Column column) {
    try (Dataset dataset = Datasets.open(table)) {
      Optional<String> oddity = StoredForms.unindexable(dataset.getSchema(), column);
      if (oddity.isPresent()) {
        return Outcome.declined("it " + oddity.get() + ". Save a plain copy of it, and index that");
      }
    }
    List<IndexKind> kinds =
        Arrays.stream(IndexKind.values()).filter(kind -> kind.suits(column.type())).toList();
    return kinds.isEmpty()
        ? Outcome.declined(
            "its values have no order. Index a scalar, a field of a struct or a list of scalars")
        : Outcome.accepted(kinds);
  }

  /** Whether the table's history is one in which {@link #extend} leaves an index stale. */
  public static boolean extendingIsUnsafe(Snapshot snapshot) {
    return snapshot.table().stableRowIds()
        || snapshot.fragments().stream().anyMatch(Fragment::rewrittenInPlace);
  }

  /**
   * Adds the fragments that an index of any type lacks to what it holds, and commits nothing.
   *
   * <p>Lance's full-text builder deadlocks unless it has a compute thread to spare, and takes every
   * other Lance call of the process with it. Only an environment variable sets the number of those
   * threads, so this work gets a JVM of its own.
   */
  public static StagedChange extend(TableVersion table, String name, Runnable checkCancelled) {
    int threads = Math.max(2, Runtime.getRuntime().availableProcessors());
    Map<String, String> environment =
        Map.of(
            "LANCE_CPU_THREADS",
            String.valueOf(threads),
            "LANCE_FTS_NUM_SHARDS",
            String.valueOf(threads / 2));
    String failed = "Can't extend index '%s' of Lance table %s".formatted(name, table.location());
    return Datasets.call(
        failed,
        table.location(),
        () -> {
          try (IndexDraft draft = IndexDraft.of(table)) {
            new SeparateJvm(environment, MOST_IDLE)
                .run(failed, new Extension(draft, name, failed), checkCancelled);
            return draft.result();
          }
        });
  }

  private record Extension(IndexDraft draft, String name, String failed)
      implements SeparateJvm.Work {
    @Override
    public void run() {
      OptimizeOptions options = OptimizeOptions.builder().indexNames(List.of(name)).build();
      Datasets.call(
          failed,
          draft.table(),
          Executors.callable(() -> draft.run(table -> table.optimizeIndices(options))));
    }
  }

  /** Removes an index, even one that lance-core does not know. */
  public static void drop(TableLocation table, String name) {
    new Committer(table)
        .commit(
            latest -> {
              if (MemWalShards.detailsIn(CommitGuard.requireSafe(table, latest, name::equals))
                  .filter(log -> log.getKeptIndexesList().contains(name))
                  .isPresent()) {
                throw CommitGuard.refusal(
                    table,
                    "the writers of its MemWAL, Lance's write-ahead log, need index '%s'"
                        .formatted(name));
              }
              return replacing(table, latest, index -> index.name().equals(name), List.of());
            });
  }

  /** A commit that puts the segments in place of others. */
  static Committer.Attempt replacing(
      TableLocation table, Dataset latest, Predicate<Index> replaced, List<Index> segments) {
    List<Index> old =
        Datasets.call("Can't list the indexes of Lance table " + table, table, latest::getIndexes)
            .stream()
            .filter(replaced)
            .toList();
    return new Committer.Attempt(
        new CommitBuilder(latest),
        latest.version(),
        CreateIndex.builder().withNewIndices(segments).withRemovedIndices(old).build());
  }
}
