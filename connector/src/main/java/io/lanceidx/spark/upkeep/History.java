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
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Lists, tags and expires a table's versions. */
public final class History {
  private static final Duration KEPT_BY_DEFAULT = Duration.ofDays(7);

  private History() {}

  /** One row a version, oldest first. */
  public static Dataset<Row> versions(Upkeep upkeep) {
    Report report = new Report("version BIGINT, `timestamp` TIMESTAMP_LTZ, `rows` BIGINT");
    for (HistoryEntry commit : SnapshotLoader.history(upkeep.location())) {
      report.add(commit.version(), commit.committedAt(), commit.rows());
    }
    return report.in(upkeep.spark());
  }

  public static Dataset<Row> tags(Upkeep upkeep) {
    return reportOf(upkeep, new VersionTags(upkeep.location()).tags());
  }

  /** A null version means the latest. */
  public static Dataset<Row> createTag(Upkeep upkeep, String name, @Nullable Long version) {
    if (name.matches("-?\\d+")) {
      throw new IllegalArgumentException(
          "VERSION AS OF would take the tag '%s' for a version number. Put a letter in it."
              .formatted(name));
    }
    TableLocation table = upkeep.options().locationToChange();
    long tagged =
        SnapshotLoader.load(
                table,
                version == null ? VersionSelector.LATEST : new VersionSelector.Numbered(version))
            .table()
            .version();
    return reportOf(upkeep, List.of(new VersionTags(table).tag(name, tagged)));
  }

  public static Dataset<Row> dropTag(Upkeep upkeep, String name) {
    return reportOf(upkeep, List.of(new VersionTags(upkeep.location()).untag(name)));
  }

  /**
   * Queries need the history to see a stale index or a spoiled column, so it stays until those are
   * mended.
   */
  public static Dataset<Row> expire(Upkeep upkeep, @Nullable Instant olderThan) {
    Snapshot snapshot = upkeep.latestToChange();
    TableVersion table = snapshot.table();
    table.requireUnspoiled();
    Optional<IndexSegment> doubtful =
        snapshot.segments().stream()
            .filter(segment -> SegmentFlaws.isDoubtful(snapshot, segment))
            .min(Comparator.comparingLong(IndexSegment::builtFrom));
    Expiry.Removed removed =
        new Expiry(table.location())
            .run(
                olderThan == null ? Instant.now().minus(KEPT_BY_DEFAULT) : olderThan,
                doubtful.map(IndexSegment::builtFrom).orElse(table.version()));
    return new Report("versions_removed BIGINT, bytes_removed BIGINT, detail STRING")
        .add(
            removed.versions(),
            removed.bytes(),
            doubtful
                .map(
                    segment ->
                        "the versions from %d on are kept, because they show that index %s may be stale; call refresh_indexes first"
                            .formatted(segment.builtFrom(), segment.name()))
                .orElse(null))
        .in(upkeep.spark());
  }

  private static Dataset<Row> reportOf(Upkeep upkeep, List<VersionTags.Named> tags) {
    Report report = new Report("name STRING, version BIGINT, branch STRING");
    tags.forEach(tag -> report.add(tag.tag(), tag.version(), tag.branch()));
    return report.in(upkeep.spark());
  }
}
