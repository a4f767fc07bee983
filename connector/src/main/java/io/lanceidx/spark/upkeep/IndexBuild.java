package io.lanceidx.spark.upkeep;

import static java.util.stream.Collectors.joining;

import io.lanceidx.core.lance.write.IndexBuilder;
import io.lanceidx.core.lance.write.SegmentCommit;
import io.lanceidx.core.lance.write.StagedSegment;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.WriteOptions;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What is to become of one index. New segments cover all fragments that the kept ones don't.
 *
 * @param removed may be of other indexes on the column too
 */
record IndexBuild(IndexBuilder builder, List<IndexSegment> kept, List<IndexSegment> removed) {
  /** A smaller segment builds in about the time that its task takes to start. */
  private static final long FEWEST_ROWS_PER_TASK = 1_000_000;

  private record Task(
      TableVersion table, IndexBuilder builder, List<Integer> fragments, List<UUID> sound)
      implements Serializable {}

  /**
   * One job builds all segments, and one commit adds them. Each label list then takes a commit of
   * its own.
   */
  static void runAll(Upkeep upkeep, Snapshot snapshot, List<IndexBuild> builds) {
    if (builds.isEmpty()) {
      return;
    }
    TableLocation table = snapshot.table().location();
    SegmentCommit.requirePossible(
        snapshot.table(), builds.stream().flatMap(build -> build.removed.stream()).toList());
    String description =
        "Build %s of %s"
            .formatted(
                builds.stream().map(build -> build.builder.name()).collect(joining(", ")), table);
    int cores = Math.max(1, upkeep.spark().sparkContext().defaultParallelism() / builds.size());
    int mostRows = WriteOptions.of(upkeep.options()).mostRowsPerSegment();
    List<Task> tasks =
        builds.stream()
            .filter(build -> build.builder.buildsSegments(snapshot))
            .flatMap(build -> build.tasks(snapshot, cores, mostRows))
            .toList();
    List<StagedSegment> staged =
        Jobs.run(
            upkeep.spark(),
            description,
            tasks,
            task -> task.builder.buildSegment(task.table, task.fragments, task.sound));
    new SegmentCommit(
            snapshot.table(),
            staged,
            builds.stream().flatMap(build -> build.removedWithSegments(snapshot)).toList())
        .run();
    Jobs.run(
        upkeep.spark(),
        description,
        builds.stream()
            .map(IndexBuild::builder)
            .filter(builder -> !builder.buildsSegments(snapshot))
            .toList(),
        builder -> {
          builder.buildWhole(table);
          return builder.name();
        });
  }

  /** An index that is built whole replaces its namesake itself. */
  private Stream<IndexSegment> removedWithSegments(Snapshot snapshot) {
    return removed.stream()
        .filter(old -> builder.buildsSegments(snapshot) || !old.name().equals(builder.name()));
  }

  /**
   * Segments of about one size: as many as their limit asks for, or as the cores can build at once.
   */
  private Stream<Task> tasks(Snapshot snapshot, int cores, int mostRows) {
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
    List<List<Fragment>> groups = Fragment.inGroupsOf((rows + segments - 1) / segments, uncovered);
    List<UUID> sound = kept.stream().map(IndexSegment::uuid).toList();
    return groups.stream()
        .map(
            group ->
                new Task(
                    snapshot.table(), builder, group.stream().map(Fragment::id).toList(), sound));
  }
}
