package io.lanceidx.core.engine;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.storage.Storage;
import io.lanceidx.core.table.VersionId;
import java.util.Optional;

/** What all work on tables is handed: the way to lance-core, and the cache of what it has read. */
public record Engine(Storage storage, ReadCache cache) {
  private static final class OfJvm {
    static final ReadCache CACHE =
        new ReadCache(ReadCache.defaultCapacity(Runtime.getRuntime().maxMemory()));
    static final Engine ENGINE = new Engine(StorageLoader.factory().create(CACHE), CACHE);
  }

  /**
   * The one that a JVM's sessions and tasks share. Only entry points ask for it; they pass it on.
   */
  public static Engine ofJvm() {
    return OfJvm.ENGINE;
  }

  public Engine with(ReadCache other) {
    return new Engine(storage, other);
  }

  public Snapshots snapshots() {
    return new Snapshots(this);
  }

  /** The manifests up to a version. Empty on a store whose files can't be reached. */
  public Optional<ManifestHistory> manifestsUpTo(VersionId version) {
    return ManifestHistory.of(version, cache);
  }
}
