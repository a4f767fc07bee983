package io.lanceidx.core.engine;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.history.MemWalShards;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.Versions;
import io.lanceidx.core.table.Generation;
import io.lanceidx.core.table.HistoryEntry;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import io.lanceidx.core.table.VersionSelector;
import java.util.List;

/**
 * Reads what a table's manifests say. It always asks the store which version is meant, and decodes
 * each version once.
 */
public record Snapshots(Engine engine) {
  private record Key(VersionId version) implements ReadCache.Key<Snapshot> {
    @Override
    public long heapBytes(Snapshot snapshot) {
      return 1024L * snapshot.table().schema().fields().size()
          + snapshot.fragments().size() * (300L + 24L * snapshot.segments().size());
    }
  }

  public Snapshot latest(TableLocation location) {
    return load(location, VersionSelector.LATEST);
  }

  public Snapshot load(TableLocation location, VersionSelector selector) {
    Snapshot snapshot = of(find(location, selector));
    while (snapshot.memWal().isPresent() && VersionSelector.follows(selector)) {
      List<Generation> unmerged = generationsOf(snapshot);
      // A generation leaves its shard's list once it is merged, and is then only in a later
      // version.
      Snapshot again = of(find(location, selector));
      if (again.memWal().equals(snapshot.memWal())) {
        return again.withUnmerged(unmerged);
      }
      snapshot = again;
    }
    return snapshot;
  }

  public VersionId find(TableLocation location, VersionSelector selector) {
    return new Refs(versions()).resolve(location, selector);
  }

  /** The version, or an error if it was cleaned up or its table replaced. */
  public VersionId confirm(VersionId version) {
    version.requireStill(
        new VersionFinder(versions(), version.location()).numbered(version.number()));
    return version;
  }

  public boolean exists(TableLocation location) {
    return versions().latest(location).isPresent();
  }

  /** Every version that has not been cleaned up, oldest first. */
  public List<HistoryEntry> history(TableLocation location) {
    return versions().history(versions().list(find(location, VersionSelector.LATEST)));
  }

  /** It does not look at the table's MemWAL. */
  public Snapshot of(VersionId version) {
    ReadCache cache = engine.cache();
    Key key = new Key(version);
    return cache.exclusively(
        key,
        () -> {
          Snapshot snapshot = cache.find(key, new ReadMetrics());
          if (snapshot == null) {
            snapshot = versions().describe(version);
            if (snapshot.failedRead().isEmpty()) {
              cache.put(key, snapshot);
            }
          }
          return snapshot;
        });
  }

  private List<Generation> generationsOf(Snapshot snapshot) {
    TableLocation table = snapshot.table().location();
    return Failures.call(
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
                        of(find(table.below(flushed.folder()), VersionSelector.LATEST)))));
  }

  private Versions versions() {
    return engine.storage().versions();
  }
}
