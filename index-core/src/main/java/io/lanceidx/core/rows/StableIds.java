package io.lanceidx.core.rows;

import io.lanceidx.core.lance.FileIdentity;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.value.Batches;
import io.lanceidx.core.value.Values;
import java.util.List;

/**
 * The stable row ids of live rows. An updated row keeps its id, so a deleted row may have the same
 * one. They come from a scan of no columns, which opens no data file.
 */
final class StableIds {
  private static final int BATCH_ROWS = 1 << 16;

  private StableIds() {}

  static IdRuns of(FileIdentity index, List<Fragment> fragments, ReadContext context) {
    return context.cached(
        new IdRuns.Key(index, FragmentState.of(fragments, IndexBinding.RowIds.STABLE)),
        () -> scan(fragments, context));
  }

  private static IdRuns scan(List<Fragment> fragments, ReadContext context) {
    fragments.forEach(fragment -> LiveRows.of(fragment, context)); // Names a damaged deletion file.
    IdRuns.Builder runs = new IdRuns.Builder();
    RowLocator addresses = new RowLocator.ByAddress(fragments);
    List<Column> columns = List.of(Column.ROW_ID, Column.ROW_ADDRESS);
    try (Batches batches = context.data().scan(fragments, columns, BATCH_ROWS)) {
      batches.forEach(
          batch -> {
            context.checkCancelled().run();
            long[] ids = ((Values.Longs) batch.columns().get(0)).values();
            long[] at = ((Values.Longs) batch.columns().get(1)).values();
            for (int row = 0; row < batch.size(); row++) {
              long id = ids[row];
              addresses.locate(at[row], (slot, offset) -> runs.add(id, slot, offset));
            }
          });
    }
    return runs.build();
  }
}
