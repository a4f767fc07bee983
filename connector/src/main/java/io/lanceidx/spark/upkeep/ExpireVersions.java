package io.lanceidx.spark.upkeep;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.retention.Expiry;
import io.lanceidx.core.retention.VersionTags;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionId;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.core.verify.Proofs;
import io.lanceidx.core.verify.SegmentReceipt;
import io.lanceidx.core.verify.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Removes old versions, but not those by which queries see that a version that stays has a spoiled
 * column.
 */
public final class ExpireVersions {
  private static final Duration KEPT_BY_DEFAULT = Duration.ofDays(7);

  private ExpireVersions() {}

  public static Dataset<Row> run(Upkeep upkeep, @Nullable Instant olderThan) {
    TableVersion latest = upkeep.latestToChange().table();
    TableLocation table = latest.location();
    Engine engine = upkeep.engine();
    Instant before = olderThan == null ? Instant.now().minus(KEPT_BY_DEFAULT) : olderThan;
    long oldestKept =
        engine.storage().versions().list(latest.id()).stream()
            .filter(commit -> !commit.committedAt().isBefore(before))
            .mapToLong(VersionId::number)
            .reduce(latest.version(), Math::min);
    // The versions between the oldest and the latest have the oldest as their evidence.
    Set<Long> staying = new TreeSet<>(List.of(latest.version(), oldestKept));
    new VersionTags(engine, table)
        .tags().stream()
            .filter(tag -> tag.branch().equals(VersionSelector.MAIN_BRANCH))
            .forEach(tag -> staying.add(tag.version()));
    Report report = new Report("versions_removed BIGINT, bytes_removed BIGINT, detail STRING");
    for (long version : staying) {
      Snapshot kept = engine.snapshots().load(table, new VersionSelector.Numbered(version));
      if (kept.failedRead().isPresent() || !kept.table().spoiledColumns().isEmpty()) {
        return report
            .add(
                0L,
                0L,
                "all versions are kept, because they show that version %d may have a spoiled column"
                    .formatted(version))
            .in(upkeep.spark());
      }
      Failures.call(
          "Can't expire the versions of Lance table " + table,
          table,
          Executors.callable(() -> keepProofs(engine, kept)));
    }
    Expiry.Removed removed = Expiry.run(engine, table, oldestKept);
    return report.add(removed.versions(), removed.bytes(), null).in(upkeep.spark());
  }

  /** What the old manifests prove of an index goes into its receipt. */
  private static void keepProofs(Engine engine, Snapshot kept) {
    for (IndexSegment segment : kept.segments().stream().filter(IndexSegment::isRead).toList()) {
      Set<Integer> unproven = Proofs.unprovenFragments(engine, kept, segment);
      Map<Fragment, Verdict> built = new HashMap<>();
      SegmentReceipt.of(engine, kept, segment)
          .ifPresent(
              receipt -> {
                receipt.lacking(kept.fragmentsOf(segment)).stream()
                    .filter(fragment -> !unproven.contains(fragment.id()))
                    .forEach(fragment -> built.put(fragment, Verdict.ofBuild()));
                receipt.note(built);
              });
    }
  }
}
