package io.lanceidx.core.rowid;

import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import java.util.List;

/** The facts about a fragment that decide what an index says about it. Cache keys include it. */
public record FragmentState(int id, int physicalRows, Deletions deletions) {

  /**
   * A row address means the same row whatever is deleted. A stable row id means the live row that
   * has it, so there deletions matter.
   */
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
