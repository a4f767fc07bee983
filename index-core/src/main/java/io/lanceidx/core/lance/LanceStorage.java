package io.lanceidx.core.lance;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.lance.commit.LanceCommits;
import io.lanceidx.core.lance.manifest.LanceVersions;
import io.lanceidx.core.lance.read.LanceReads;
import io.lanceidx.core.lance.rewrite.LanceRewrites;
import io.lanceidx.core.lance.write.LanceWrites;
import io.lanceidx.core.storage.Storage;

/**
 * lance-core as a {@link Storage}. The native library is loaded on the first call that needs it.
 */
public final class LanceStorage implements Storage.Factory {
  @Override
  public Storage create(ReadCache cache) {
    return new Storage(
        new LanceVersions(cache),
        new LanceReads(cache),
        new LanceWrites(),
        new LanceRewrites(),
        new LanceIndexBuilds(),
        new LanceCommits(),
        new LanceNamespaces());
  }
}
