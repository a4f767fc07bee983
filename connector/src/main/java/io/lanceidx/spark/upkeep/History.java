package io.lanceidx.spark.upkeep;

import io.lanceidx.core.change.RestoreVersion;
import io.lanceidx.core.retention.VersionTags;
import io.lanceidx.core.table.HistoryEntry;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.Tag;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.spark.options.TableProperties;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Lists, tags and restores a table's versions. */
public final class History {

  private History() {}

  /** One row a version, oldest first. */
  public static Dataset<Row> versions(Upkeep upkeep) {
    return reportOfVersions(upkeep, upkeep.engine().snapshots().history(upkeep.location()));
  }

  /** The same for just the latest. */
  public static Dataset<Row> latest(Upkeep upkeep) {
    return reportOfVersions(
        upkeep,
        upkeep.engine().storage().versions().history(List.of(upkeep.latest().table().id())));
  }

  /** Those of the latest version, by name. */
  public static Dataset<Row> properties(Upkeep upkeep) {
    Report report = new Report("name STRING, value STRING");
    TableProperties.shownOf(upkeep.latest().properties())
        .forEach((name, value) -> report.add(name, value));
    return report.in(upkeep.spark());
  }

  private static Dataset<Row> reportOfVersions(Upkeep upkeep, List<HistoryEntry> versions) {
    Report report =
        new Report("version BIGINT, `timestamp` TIMESTAMP_LTZ, `rows` BIGINT, operation STRING");
    for (HistoryEntry commit : versions) {
      report.add(commit.version(), commit.committedAt(), commit.rows(), commit.operation());
    }
    return report.in(upkeep.spark());
  }

  public static Dataset<Row> restore(Upkeep upkeep, VersionSelector version) {
    TableLocation table = upkeep.options().locationToChange();
    Snapshot wanted = upkeep.engine().snapshots().load(table, version);
    if (!wanted.table().location().equals(table)) {
      throw new RefusedChangeException(
          table,
          "that tag names a version of a branch, and only one of the main branch can be restored");
    }
    return new Report("version BIGINT, restored_version BIGINT, `rows` BIGINT")
        .add(
            RestoreVersion.run(upkeep.engine(), wanted.table()),
            wanted.table().version(),
            wanted.liveRows())
        .in(upkeep.spark());
  }

  public static Dataset<Row> tags(Upkeep upkeep) {
    return reportOf(upkeep, new VersionTags(upkeep.engine(), upkeep.location()).tags());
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
        upkeep
            .engine()
            .snapshots()
            .load(
                table,
                version == null ? VersionSelector.LATEST : new VersionSelector.Numbered(version))
            .table()
            .version();
    return reportOf(upkeep, List.of(new VersionTags(upkeep.engine(), table).tag(name, tagged)));
  }

  public static Dataset<Row> dropTag(Upkeep upkeep, String name) {
    return reportOf(
        upkeep,
        List.of(
            new VersionTags(upkeep.engine(), upkeep.location().requireUnmanaged()).untag(name)));
  }

  private static Dataset<Row> reportOf(Upkeep upkeep, List<Tag> tags) {
    Report report = new Report("name STRING, version BIGINT, branch STRING");
    tags.forEach(tag -> report.add(tag.name(), tag.version(), tag.branch()));
    return report.in(upkeep.spark());
  }
}
