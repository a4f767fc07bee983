package io.lanceidx.core.storage;

import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;

/** Reads stored columns and index files. Whoever opens a reader closes it. */
public interface Reads {
  /** It touches the table on its first use, so a query that indexes answer never does. */
  DataReader data(TableVersion table);

  /** Loads the native library, which the first read would otherwise wait for. */
  void prepare();

  /** A file under the table's root. It is checked first, wherever its bytes can be reached. */
  LanceFile file(TableLocation table, String relativePath);
}
