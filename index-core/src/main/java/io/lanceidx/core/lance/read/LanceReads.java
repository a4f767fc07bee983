package io.lanceidx.core.lance.read;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.storage.DataReader;
import io.lanceidx.core.storage.LanceFile;
import io.lanceidx.core.storage.Reads;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;

/** lance-core's readers. */
public record LanceReads(ReadCache cache) implements Reads {
  @Override
  public DataReader data(TableVersion table) {
    return new DatasetReader(table, cache);
  }

  @Override
  public LanceFile file(TableLocation table, String relativePath) {
    return OpenFile.open(table, relativePath, cache);
  }

  @Override
  public void prepare() {
    LanceRuntime.allocator();
  }
}
