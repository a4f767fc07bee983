package io.lanceidx.spark.upkeep;

import static java.util.stream.Collectors.joining;

import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.ReplaceSegments;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.indexing.IndexBuilder;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.verify.SegmentReceipt;
import io.lanceidx.spark.options.WriteOptions;
import io.lanceidx.spark.task.Jobs;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * What is to become of one index. New segments cover all fragments that the kept ones don't.
 *
 * @param removed may be of other indexes on the column too
 */
record IndexBuild(IndexBuilder builder, List<IndexSegment> kept, List<IndexSegment> removed) {
  /** A smaller segment builds in about the time that its task takes to start. */
  private static final long FEWEST_ROWS_PER_TASK = 1_000_000;

  /**
   * Builds one segment, and gives it its receipt. {@code newestVersion} is the most that its layout
   * may have.
   */
  private record Task(
      TableVersion table, IndexBuilder builder, List<Fragment> fragments, int newestVersion)
      implements Serializable {
    StagedSegment run() {
      Engine engine = Engine.ofJvm();
      StagedSegment segment = builder.build(engine, table, fragments);
      SegmentReceipt receipt =
          SegmentReceipt.of(engine, table, segment.id(), segment.fieldIds().get(0)).orElseThrow();
      if (builder.olderWriter()) {
        receipt.addOlderWriter();
      }
      receipt.noteBuild(fragments);
      return segment.asVersion(Math.min(segment.version(), newestVersion));
    }
  }

  /** One job builds all segments, and one commit adds them. */
  static void runAll(Upkeep upkeep, Snapshot snapshot, List<IndexBuild> builds) {
    if (builds.isEmpty()) {
      return;
    }
    List<IndexSegment> removed = builds.stream().flatMap(build -> build.removed.stream()).toList();
    ReplaceSegments.requirePossible(upkeep.engine(), snapshot.table(), removed);
    String description =
        "Build %s of %s"
            .formatted(
                builds.stream().map(build -> build.builder.name()).collect(joining(", ")),
                snapshot.table().location());
    int cores = Math.max(1, upkeep.spark().sparkContext().defaultParallelism() / builds.size());
    int mostRows = WriteOptions.of(upkeep.options()).mostRowsPerSegment();
    List<Task> tasks =
        builds.stream()
            .flatMap(
                build ->
                    build.parts(snapshot, cores, mostRows).stream()
                        .map(
                            part ->
                                new Task(
                                    snapshot.table(), build.builder, part, build.newestVersion())))
            .toList();
    Committer.commit(
        upkeep.engine(),
        new ReplaceSegments(
            snapshot.table(), Jobs.run(upkeep.spark(), description, tasks, Task::run), removed));
  }

  /**
   * A label list keeps the version of the one that it replaces, since that one's writer would erase
   * a newer one. Version 1 only adds the rows whose list is NULL, which older readers pass over.
   */
  private int newestVersion() {
    return removed.stream()
        .filter(
            old ->
                builder.kind() == IndexKind.LABEL_LIST
                    && IndexKind.named(old.type()).equals(Optional.of(builder.kind())))
        .mapToInt(IndexSegment::version)
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  /**
   * Segments of about one size: as many as their limit asks for, or as the cores can build at once.
   */
  private List<List<Fragment>> parts(Snapshot snapshot, int cores, int mostRows) {
    if (!builder.buildsInParts(snapshot.fragments())) {
      return List.of(snapshot.fragments());
    }
    List<Fragment> uncovered =
        snapshot.fragments().stream()
            .filter(fragment -> kept.stream().noneMatch(segment -> segment.covers(fragment)))
            .toList();
    long rows = uncovered.stream().mapToLong(Fragment::physicalRows).sum();
    long segments =
        Math.max(
            1,
            Math.max(
                (rows + mostRows - 1) / mostRows, Math.min(cores, rows / FEWEST_ROWS_PER_TASK)));
    return Fragment.inGroupsOf((rows + segments - 1) / segments, uncovered);
  }
}
