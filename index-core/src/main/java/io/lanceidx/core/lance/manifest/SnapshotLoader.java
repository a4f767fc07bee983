package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.history.MemWalShards;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.Generation;
import io.lanceidx.core.table.HistoryEntry;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.lance.Dataset;
import org.lance.Version;

/** Reads what a table's manifests say. */
public final class SnapshotLoader {
  private record SnapshotKey(TableLocation location, long version, Instant committedAt)
      implements IndexCache.Key<Snapshot> {
    @Override
    public long heapBytes(Snapshot snapshot) {
      return 1024L * snapshot.table().schema().fields().size()
          + snapshot.fragments().size() * (300L + 24L * snapshot.segments().size());
    }
  }

  private record LatestKey(TableLocation location, NewestManifest manifest)
      implements IndexCache.Key<SnapshotKey> {
    @Override
    public long heapBytes(SnapshotKey key) {
      return manifest.content().heapBytes();
    }
  }

  private SnapshotLoader() {}

  /** Always asks the store which version is meant; decodes each version once. */
  public static Snapshot load(TableLocation location, VersionSelector selector) {
    Snapshot snapshot = loadVersion(location, selector);
    while (snapshot.memWal().isPresent() && VersionSelector.follows(selector)) {
      List<Generation> unmerged = generationsOf(snapshot);
      // A generation leaves its shard's list once it is merged, and is then only in a later
      // version.
      Snapshot again = loadVersion(location, selector);
      if (again.memWal().equals(snapshot.memWal())) {
        return again.withUnmerged(unmerged);
      }
      snapshot = again;
    }
    return snapshot;
  }

  private static List<Generation> generationsOf(Snapshot snapshot) {
    TableLocation table = snapshot.table().location();
    return Datasets.call(
        "Can't read the MemWAL of Lance table " + table,
        table,
        () ->
            Prefetch.map(
                new MemWalShards(TableFiles.of(table).orElseThrow())
                    .generationsAfter(snapshot.memWal().orElseThrow().merged()),
                flushed ->
                    new Generation(
                        flushed.shard(),
                        flushed.number(),
                        loadVersion(table.below(flushed.folder()), VersionSelector.LATEST))));
  }

  private static Snapshot loadVersion(TableLocation location, VersionSelector selector) {
    Optional<NewestManifest> newest =
        selector instanceof VersionSelector.Latest ? NewestManifest.of(location) : Optional.empty();
    return newest
        .map(manifest -> latest(location, manifest))
        .orElseGet(() -> open(location, selector));
  }

  private static Snapshot latest(TableLocation location, NewestManifest manifest) {
    IndexCache cache = IndexCache.shared();
    LatestKey latest = new LatestKey(location, manifest);
    SnapshotKey known = cache.find(latest, new ReadMetrics());
    Snapshot snapshot = known == null ? null : cache.find(known, new ReadMetrics());
    if (snapshot != null) {
      return snapshot;
    }
    snapshot = open(location, VersionSelector.LATEST);
    TableVersion table = snapshot.table();
    // The table may have changed while Lance opened it.
    if (table.version() == manifest.version()
        && NewestManifest.of(location).equals(Optional.of(manifest))) {
      cache.put(latest, new SnapshotKey(location, table.version(), table.committedAt()));
    }
    return snapshot;
  }

  private static Snapshot open(TableLocation location, VersionSelector selector) {
    try (Refs.Opened opened = Refs.open(location, selector)) {
      return of(opened.dataset(), opened.location());
    }
  }

  /** The same version again, or an error if it was cleaned up or its table replaced. */
  public static Snapshot reload(TableVersion table) {
    try (Dataset dataset = Datasets.open(table)) {
      return of(dataset, table.location());
    }
  }

  public static boolean exists(TableLocation location) {
    Optional<Dataset> dataset = Datasets.find(location);
    dataset.ifPresent(Dataset::close);
    return dataset.isPresent();
  }

  /** Every version that has not been cleaned up, oldest first. */
  public static List<HistoryEntry> history(TableLocation location) {
    try (Dataset latest = Datasets.openLatest(location)) {
      List<HistoryEntry> commits = new ArrayList<>();
      for (Version version : latest.listVersions()) {
        try (Dataset past = latest.checkoutVersion(version.getId())) {
          commits.add(
              new HistoryEntry(version.getId(), Datasets.committedAt(version), past.countRows()));
        }
      }
      commits.sort(Comparator.comparingLong(HistoryEntry::version));
      return commits;
    }
  }

  private static Snapshot of(Dataset dataset, TableLocation location) {
    Version version = dataset.getVersion();
    SnapshotKey key = new SnapshotKey(location, version.getId(), Datasets.committedAt(version));
    IndexCache cache = IndexCache.shared();
    return cache.exclusively(
        key,
        () -> {
          Snapshot snapshot = cache.find(key, new ReadMetrics());
          if (snapshot == null) {
            snapshot =
                Datasets.call(
                    "Can't read the manifest of Lance table " + location,
                    location,
                    new SnapshotReader(dataset, location, version)::read);
            if (snapshot.failedRead().isEmpty()) {
              cache.put(key, snapshot);
            }
          }
          return snapshot;
        });
  }
}
