package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.ReplaceSegments;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.indexing.IndexExtender;
import io.lanceidx.core.storage.StagedChange;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.task.Jobs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Has Lance add the missing fragments to indexes of the types that are not built here, a task each.
 */
final class IndexExtension {
  /** One of the two is null. */
  private record Result(@Nullable StagedChange change, @Nullable String failure)
      implements Serializable {}

  private IndexExtension() {}

  /**
   * Commits those that it can, in one version. Returns, by name, why each other one stays as it
   * was.
   */
  static Map<String, String> run(Upkeep upkeep, Snapshot snapshot, List<TableIndex> indexes) {
    Map<String, String> skipped = new HashMap<>();
    if (indexes.isEmpty()) {
      return skipped;
    }
    TableVersion table = snapshot.table();
    ReplaceSegments.requirePossible(upkeep.engine(), table, List.of());
    Iterator<Result> results =
        Jobs.run(
                upkeep.spark(),
                "Extend the indexes of " + table.location(),
                indexes.stream().map(TableIndex::name).toList(),
                name -> extend(table, name))
            .iterator();
    List<StagedSegment> added = new ArrayList<>();
    List<IndexSegment> removed = new ArrayList<>();
    for (TableIndex index : indexes) {
      Result result = results.next();
      StagedChange change = result.change();
      int version = index.segments().stream().mapToInt(IndexSegment::version).max().orElseThrow();
      if (change == null || change.added().isEmpty()) {
        skipped.put(
            index.name(),
            Objects.requireNonNullElse(result.failure(), "Lance added nothing to it"));
      } else if (change.added().stream().anyMatch(segment -> segment.version() > version)) {
        change.added().forEach(segment -> segment.discard(table.location()));
        skipped.put(
            index.name(),
            "Lance would write it in a newer version, which the tool that made it would erase; refresh it with that tool");
      } else {
        added.addAll(change.added());
        index.segments().stream()
            .filter(old -> change.removed().contains(old.uuid()))
            .forEach(removed::add);
      }
    }
    Committer.commit(upkeep.engine(), new ReplaceSegments(table, added, removed));
    return skipped;
  }

  private static Result extend(TableVersion table, String name) {
    try {
      return new Result(
          IndexExtender.extend(
              Engine.ofJvm(), table, name, TaskContext.get()::killTaskIfInterrupted),
          null);
    } catch (LanceIdxException failure) {
      TaskContext.get().killTaskIfInterrupted();
      return new Result(null, failure.getMessage());
    }
  }
}
