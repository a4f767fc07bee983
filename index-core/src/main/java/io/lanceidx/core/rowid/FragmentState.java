package io.lanceidx.core.rowid;

import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import java.util.List;

/** As much of a fragment as decides what an index says about it: a part of cache keys. */
public record FragmentState(int id, int physicalRows, Deletions deletions) {

  /** Addresses mean the same rows whatever is deleted. A stable id means the live row with it. */
  public static List<FragmentState> of(List<Fragment> fragments, IndexBinding.RowIds rowIds) {
    return fragments.stream()
        .map(
            fragment ->
                new FragmentState(
                    fragment.id(),
                    fragment.physicalRows(),
                    rowIds == IndexBinding.RowIds.STABLE ? fragment.deletions() : Deletions.NONE))
        .toList();
  }
}
