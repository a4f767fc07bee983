package io.lanceidx.core.indexing;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.storage.StagedChange;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import java.time.Duration;
import java.util.Map;

/** Has Lance add fragments to an index of any type. */
public final class IndexExtender {

  /** Longer than Lance waits for a store that does not answer. */
  private static final Duration MOST_IDLE = Duration.ofMinutes(5);

  private IndexExtender() {}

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
  public static StagedChange extend(
      Engine engine, TableVersion table, String name, Runnable checkCancelled) {
    int threads = Math.max(2, Runtime.getRuntime().availableProcessors());
    Map<String, String> environment =
        Map.of(
            "LANCE_CPU_THREADS",
            String.valueOf(threads),
            "LANCE_FTS_NUM_SHARDS",
            String.valueOf(threads / 2));
    String failed = "Can't extend index '%s' of Lance table %s".formatted(name, table.location());
    return Failures.call(
        failed,
        table.location(),
        () -> {
          try (IndexDraft draft = IndexDraft.of(engine, table)) {
            new SeparateJvm(environment, MOST_IDLE)
                .run(failed, new Extension(draft, name), checkCancelled);
            return draft.result();
          }
        });
  }

  private record Extension(IndexDraft draft, String name) implements SeparateJvm.Work {
    @Override
    public void run() {
      draft.run(
          () ->
              Engine.ofJvm().storage().indexBuilds().extend(draft.table(), draft.manifest(), name));
    }
  }
}
