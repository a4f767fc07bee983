package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.storage.Versions;
import io.lanceidx.core.table.Branch;
import io.lanceidx.core.table.HistoryEntry;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.Tag;
import io.lanceidx.core.table.VersionId;
import io.lanceidx.core.table.VersionSelector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.lance.Dataset;
import org.lance.index.Index;

/** What lance-core tells of a table's versions. */
public record LanceVersions(ReadCache cache) implements Versions {
  @Override
  public Optional<VersionId> latest(TableLocation table) {
    return Datasets.find(table);
  }

  @Override
  public Optional<VersionId> numbered(TableLocation table, long number) {
    return Datasets.find(table, number);
  }

  @Override
  public Snapshot describe(VersionId version) {
    return Datasets.use(
        version,
        "read the manifest of",
        dataset -> new SnapshotReader(dataset, version, cache).read());
  }

  @Override
  public String fileFormat(VersionId version) {
    return Datasets.use(version, "read the manifest of", Dataset::getLanceFileFormatVersion);
  }

  @Override
  public Set<UUID> knownSegments(VersionId version) {
    return Datasets.use(version, "list the indexes of", Dataset::getIndexes).stream()
        .map(Index::uuid)
        .collect(Collectors.toSet());
  }

  @Override
  public List<VersionId> list(VersionId latest) {
    return Datasets.use(latest, "list the versions of", Dataset::listVersions).stream()
        .map(version -> Datasets.idOf(latest.location(), version))
        .sorted(Comparator.comparingLong(VersionId::number))
        .toList();
  }

  @Override
  public List<HistoryEntry> history(List<VersionId> versions) {
    VersionId latest = versions.get(versions.size() - 1);
    Optional<ManifestHistory> manifests = ManifestHistory.of(latest, cache);
    return Datasets.use(
        latest,
        "list the versions of",
        dataset -> {
          List<HistoryEntry> commits = new ArrayList<>();
          for (VersionId version : versions) {
            try (Dataset past = dataset.checkoutVersion(version.number())) {
              String operation =
                  manifests
                      .flatMap(all -> all.transactionOf(version.number()))
                      .map(CommitNotes::operationOf)
                      .orElse(null);
              commits.add(
                  new HistoryEntry(
                      version.number(),
                      version.committedAt(),
                      past.countRows(),
                      version.number() == 1 && "overwrite".equals(operation)
                          ? "create"
                          : operation));
            }
          }
          return commits;
        });
  }

  @Override
  public List<Tag> tags(VersionId latest) {
    return Datasets.use(latest, "list the tags of", dataset -> dataset.tags().list()).stream()
        .map(
            tag ->
                new Tag(
                    tag.getName(),
                    tag.getBranch().orElse(VersionSelector.MAIN_BRANCH),
                    tag.getVersion()))
        .toList();
  }

  @Override
  public List<Branch> branches(VersionId latest) {
    return Datasets.use(latest, "list the branches of", dataset -> dataset.branches().list())
        .stream()
        .map(
            branch ->
                new Branch(
                    branch.getName(),
                    branch.getParentBranch().orElse(VersionSelector.MAIN_BRANCH),
                    branch.getParentVersion()))
        .toList();
  }

  @Override
  public void createTag(VersionId latest, String name, long version) {
    Datasets.use(
        latest,
        "make tag '%s' of".formatted(name),
        dataset -> {
          dataset.tags().create(name, version);
          return name;
        });
  }

  @Override
  public void deleteTag(VersionId latest, String name) {
    Datasets.use(
        latest,
        "drop tag '%s' of".formatted(name),
        dataset -> {
          dataset.tags().delete(name);
          return name;
        });
  }
}
