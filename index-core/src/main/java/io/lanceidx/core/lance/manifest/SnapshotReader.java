package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.history.LateAppends;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.history.MemWalShards;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionId;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Version;
import org.lance.index.Index;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Describes one open version, from what lance-core tells and from its manifest's own bytes. */
final class SnapshotReader {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotReader.class);

  private final Dataset dataset;
  private final TableLocation location;
  private final Version version;
  private final VersionId id;
  private final ReadCache cache;
  private List<Index> listed = List.of();
  private @Nullable ManifestFile manifest;
  private Map<String, Integer> spoiledColumns = Map.of();
  private Optional<String> failedRead = Optional.empty();

  SnapshotReader(Dataset dataset, VersionId id, ReadCache cache) {
    this.dataset = dataset;
    this.id = id;
    this.location = id.location();
    this.version = dataset.getVersion();
    this.cache = cache;
  }

  Snapshot read() {
    ManifestSchema schema = ManifestSchema.of(dataset);
    List<Fragment> fragments = ManifestFragments.of(dataset, version);
    readManifestBytes();
    listIndexes();
    // A row address in an index could then mean either fragment.
    boolean repeatsIds = MendedManifest.repeatsIds(fragments);
    Value.Bytes mended = MendedManifest.of(location, manifest, fragments);
    if (mended != null) {
      try (Dataset distinct = Datasets.openAs(location, mended.value())) {
        fragments = ManifestFragments.of(distinct, version);
      }
    }
    long storedRows = Math.max(1, version.getManifestSummary().getTotalDataFileRows());
    TableVersion table =
        new TableVersion(
            location,
            version.getId(),
            id.committedAt(),
            schema.type(),
            version.getManifestSummary().getTotalFilesSize() / storedRows,
            dataset.hasStableRowIds(),
            ManifestIndexes.remapRecord(listed).orElse(null),
            spoiledColumns,
            schema.columnsById().entrySet().stream()
                .collect(
                    Collectors.toUnmodifiableMap(
                        field -> field.getValue().path(),
                        Map.Entry::getKey,
                        (first, same) -> first)),
            mended);
    failedRead.ifPresent(why -> LOG.warn("Lance table {} is scanned for now: {}.", table, why));
    List<IndexSegment> segments =
        failedRead.isPresent() || repeatsIds
            ? List.of()
            : new ManifestIndexes(table, schema, fragments)
                .describe(listed, manifest == null ? List.of() : manifest.indexes());
    return new Snapshot(
        table,
        fragments,
        segments,
        schema.plainColumns(),
        Map.copyOf(dataset.getConfig()),
        memWalOf(table),
        failedRead);
  }

  private Optional<Snapshot.MemWal> memWalOf(TableVersion table) {
    if (manifest == null) {
      if (listed.stream().anyMatch(index -> index.name().equals(MemWalShards.INDEX))) {
        throw new LanceIdxException(
            "Can't read Lance table %s: it has a MemWAL, Lance's write-ahead log, and %s."
                .formatted(
                    location,
                    failedRead.orElse("reading that takes Hadoop's file system for this store")));
      }
      return Optional.empty();
    }
    List<Column> key =
        manifest.primaryKey().stream().map(path -> table.column(path).orElseThrow()).toList();
    return MemWalShards.detailsIn(manifest)
        .map(details -> new Snapshot.MemWal(key, MemWalShards.mergedBy(details), List.of()));
  }

  private void readManifestBytes() {
    ManifestHistory history = ManifestHistory.of(id, cache).orElse(null);
    if (history == null) {
      return;
    }
    try {
      manifest = history.existing(version.getId());
      spoiledColumns = LateAppends.spoiledColumns(location, history, manifest);
    } catch (FailedReadException failure) {
      failedRead = Optional.of("its manifest can't be checked, as " + failure.getMessage());
    }
  }

  /** Lance lists none if it can't read the file of a deferred remap, but still reads the rows. */
  private void listIndexes() {
    try {
      listed = dataset.getIndexes();
    } catch (Exception error) { // Native code throws IOException without declaring it.
      failedRead =
          Optional.of("its indexes can't be listed (" + Failures.describe(location, error) + ")");
    }
  }
}
