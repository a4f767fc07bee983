package io.lanceidx.core.rows;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.value.Batches;
import io.lanceidx.core.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The stable row ids of one fragment's live rows, as runs in which id and offset rise together. An
 * updated row keeps its id, so a deleted row elsewhere may have the same one. They come from a scan
 * of no columns, which opens no data file.
 */
final class StableIds {
  private static final int BATCH_ROWS = 1 << 16;

  private record Key(String table, List<String> dataFiles, FragmentState fragment)
      implements IndexCache.Key<StableIds> {
    @Override
    public long heapBytes(StableIds ids) {
      return 44L * ids.runs.size();
    }
  }

  private final List<IdRuns.Run> runs;
  private final int[] firstOffsets;

  private StableIds(List<IdRuns.Run> runs) {
    this.runs = runs;
    this.firstOffsets = runs.stream().mapToInt(IdRuns.Run::firstOffset).toArray();
  }

  static StableIds of(Fragment fragment, ReadContext context) {
    FragmentState state = FragmentState.of(List.of(fragment), IndexBinding.RowIds.STABLE).get(0);
    Key key = new Key(context.table().location().identity(), fragment.dataFiles(), state);
    return context.cached(key, () -> scan(fragment, context));
  }

  /** The way back, from ids to the rows of several fragments. */
  static IdRuns inverse(FileIdentity index, List<Fragment> fragments, ReadContext context) {
    return context.cached(
        new IdRuns.Key(index, FragmentState.of(fragments, IndexBinding.RowIds.STABLE)),
        () -> {
          List<IdRuns.Run> runs = new ArrayList<>();
          for (int slot = 0; slot < fragments.size(); slot++) {
            context.checkCancelled().run();
            for (IdRuns.Run run : of(fragments.get(slot), context).runs) {
              runs.add(new IdRuns.Run(run.firstId(), slot, run.firstOffset(), run.length()));
            }
          }
          return new IdRuns(runs);
        });
  }

  /** The id of a live row. */
  long idAt(int offset) {
    int found = Arrays.binarySearch(firstOffsets, offset);
    IdRuns.Run run = runs.get(found >= 0 ? found : -found - 2);
    return run.firstId() + offset - run.firstOffset();
  }

  private static StableIds scan(Fragment fragment, ReadContext context) {
    LiveRows.of(fragment, context); // Names a damaged deletion file, before Lance reads it.
    IdRuns.Builder runs = new IdRuns.Builder();
    List<Column> columns = List.of(Column.ROW_ID, Column.ROW_ADDRESS);
    try (Batches batches = context.data().scan(List.of(fragment), columns, BATCH_ROWS)) {
      batches.forEach(
          batch -> {
            long[] ids = ((Values.Longs) batch.columns().get(0)).values();
            long[] addresses = ((Values.Longs) batch.columns().get(1)).values();
            for (int row = 0; row < batch.size(); row++) {
              runs.add(ids[row], 0, (int) addresses[row]);
            }
          });
    }
    return new StableIds(runs.build());
  }
}
