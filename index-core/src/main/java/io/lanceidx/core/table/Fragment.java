package io.lanceidx.core.table;

import java.io.Serializable;
import java.util.ArrayList;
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

  /**
   * The fragments in order, in groups that each end with the one that brings it to this many rows.
   */
  public static List<List<Fragment>> inGroupsOf(long rows, List<Fragment> fragments) {
    List<List<Fragment>> groups = new ArrayList<>();
    int first = 0;
    long sum = 0;
    for (int end = 1; end <= fragments.size(); end++) {
      sum += fragments.get(end - 1).physicalRows();
      if (sum >= rows || end == fragments.size()) {
        groups.add(List.copyOf(fragments.subList(first, end)));
        first = end;
        sum = 0;
      }
    }
    return groups;
  }
}
