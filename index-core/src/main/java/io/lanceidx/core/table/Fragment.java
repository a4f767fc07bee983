package io.lanceidx.core.table;

import java.io.Serializable;
import java.util.List;

/**
 * A horizontal slice of a table.
 *
 * @param physicalRows its offsets run from 0 to this, deleted rows included
 * @param dataFiles the names of its data files, which no other fragment ever has
 * @param rewrittenInPlace whether some column was replaced while the rows kept their addresses
 */
public record Fragment(
    int id,
    int physicalRows,
    int liveRows,
    List<String> dataFiles,
    boolean rewrittenInPlace,
    Deletions deletions)
    implements Serializable {
  public Fragment {
    dataFiles = List.copyOf(dataFiles);
  }
}
