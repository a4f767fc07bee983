package io.lanceidx.spark.upkeep;

import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.lance.write.Expiry;
import io.lanceidx.core.lance.write.VersionTags;
import io.lanceidx.core.table.HistoryEntry;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Removes old versions, but not those by which queries see that a version that stays has a stale
 * index or a spoiled column.
 */
public final class ExpireVersions {
  private static final Duration KEPT_BY_DEFAULT = Duration.ofDays(7);

  /** The oldest version that is needed as evidence, and what for. */
  private record Evidence(long from, String detail) {}

  private ExpireVersions() {}

  public static Dataset<Row> run(Upkeep upkeep, @Nullable Instant olderThan) {
    TableVersion latest = upkeep.latestToChange().table();
    TableLocation table = latest.location();
    Instant before = olderThan == null ? Instant.now().minus(KEPT_BY_DEFAULT) : olderThan;
    NavigableSet<Long> versions = new TreeSet<>();
    long oldestKept = latest.version();
    for (HistoryEntry commit : SnapshotLoader.history(table)) {
      versions.add(commit.version());
      if (!commit.committedAt().isBefore(before)) {
        oldestKept = Math.min(oldestKept, commit.version());
      }
    }
    // The versions between the oldest and the latest have the oldest as their evidence.
    Deque<Long> toCheck = new ArrayDeque<>(List.of(latest.version(), oldestKept));
    new VersionTags(table)
        .tags().stream()
            .filter(tag -> tag.branch().equals(VersionSelector.MAIN_BRANCH))
            .forEach(tag -> toCheck.add(tag.version()));
    String detail = null;
    while (!toCheck.isEmpty()) {
      Evidence needed =
          evidenceFor(SnapshotLoader.load(table, new VersionSelector.Numbered(toCheck.remove())))
              .orElse(null);
      Long first = needed == null ? null : versions.ceiling(needed.from());
      if (needed != null && first != null && first < oldestKept) {
        oldestKept = first;
        toCheck.add(first);
        detail =
            "the versions from %d on are kept, because they show that %s"
                .formatted(first, needed.detail());
      }
    }
    Expiry.Removed removed = new Expiry(table).run(oldestKept);
    return new Report("versions_removed BIGINT, bytes_removed BIGINT, detail STRING")
        .add(removed.versions(), removed.bytes(), detail)
        .in(upkeep.spark());
  }

  private static Optional<Evidence> evidenceFor(Snapshot kept) {
    long version = kept.table().version();
    if (kept.failedRead().isPresent() || !kept.table().spoiledColumns().isEmpty()) {
      return Optional.of(
          new Evidence(0, "version %d may have a spoiled column".formatted(version)));
    }
    return kept.segments().stream()
        .filter(segment -> SegmentFlaws.isDoubtful(kept, segment))
        .min(Comparator.comparingLong(IndexSegment::builtFrom))
        .map(
            segment ->
                new Evidence(
                    segment.builtFrom(),
                    "index %s may be stale in version %d; refresh or drop the index, and let that version expire"
                        .formatted(segment.name(), version)));
  }
}
