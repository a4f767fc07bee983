package io.lanceidx.core.storage;

import io.lanceidx.core.cache.ReadCache;

/** All that lance-core does for the engine. Every part is safe for use by several threads. */
public record Storage(
    Versions versions,
    Reads reads,
    Writes writes,
    Rewrites rewrites,
    IndexBuilds indexBuilds,
    Commits commits,
    Namespaces namespaces) {
  /** The one implementation, which is found by its name, has this as its entry. */
  public interface Factory {
    Storage create(ReadCache cache);
  }
}
