package io.lanceidx.core.lance.write;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lance.Dataset;

/** Adds and removes segments of any number of indexes, in one version. */
public record SegmentCommit(
    TableVersion base, List<StagedSegment> added, List<IndexSegment> removed) {
  /** Throws before any work is done if the commit would be refused. */
  public static void requirePossible(TableVersion base, List<IndexSegment> removed) {
    try (Dataset dataset = Datasets.open(base)) {
      CommitGuard.requireSafe(
          base.location(),
          dataset,
          name -> removed.stream().anyMatch(old -> old.name().equals(name)));
    }
  }

  /**
   * Throws an {@link OvertakenException} if the indexed values, or one of these indexes, have
   * changed since {@code base}
   */
  public void run() {
    if (added.isEmpty() && removed.isEmpty()) {
      return;
    }
    TableLocation table = base.location();
    ManifestFile read = CommitGuard.manifestOf(base);
    Set<UUID> removedIds = removed.stream().map(IndexSegment::uuid).collect(Collectors.toSet());
    added.forEach(segment -> segment.requireWhole(table));
    long version =
        new Committer(table)
            .commit(
                latest -> {
                  ManifestFile now =
                      CommitGuard.requireSafe(
                          table,
                          latest,
                          name -> removed.stream().anyMatch(old -> old.name().equals(name)));
                  if (!segmentsIn(now).equals(segmentsIn(read)) || !keepsValues(read, now)) {
                    added.forEach(segment -> segment.discard(table));
                    throw new OvertakenException();
                  }
                  return IndexChanges.replacing(
                      table,
                      latest,
                      old -> removedIds.contains(old.uuid()),
                      added.stream()
                          .map(segment -> segment.covering(segment.fragments()))
                          .toList());
                });
    if (version > base.version() + 1
        && CommitGuard.landedManifest(table, version)
            .filter(landed -> !keepsValues(read, landed))
            .isPresent()) {
      uncover();
      throw new OvertakenException();
    }
  }

  /**
   * Lance has moved the commit past a rewrite that landed in the last instant. The segments stay,
   * but cover nothing.
   */
  private void uncover() {
    Set<UUID> ids = added.stream().map(StagedSegment::id).collect(Collectors.toSet());
    new Committer(base.location())
        .commit(
            latest -> {
              Set<UUID> present = segmentsIn(CommitGuard.requireSafe(base.location(), latest));
              return IndexChanges.replacing(
                  base.location(),
                  latest,
                  old -> ids.contains(old.uuid()),
                  added.stream()
                      .filter(segment -> present.contains(segment.id()))
                      .map(segment -> segment.covering(List.of()))
                      .toList());
            });
  }

  private boolean keepsValues(ManifestFile read, ManifestFile later) {
    return added.stream()
        .allMatch(
            segment ->
                segment.fieldIds().stream()
                    .allMatch(field -> read.keepsValuesIn(later, field, segment.fragments())));
  }

  /** Those of the indexes that this commit changes. */
  private Set<UUID> segmentsIn(ManifestFile manifest) {
    Set<String> names =
        Stream.concat(
                added.stream().map(StagedSegment::index), removed.stream().map(IndexSegment::name))
            .collect(Collectors.toSet());
    return manifest.indexes().stream()
        .filter(entry -> names.contains(entry.getName()))
        .map(ManifestFile::uuidOf)
        .collect(Collectors.toSet());
  }
}
