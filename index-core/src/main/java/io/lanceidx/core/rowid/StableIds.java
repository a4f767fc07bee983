package io.lanceidx.core.rowid;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The stable row ids of one fragment's live rows, as ranges in which id and offset rise together.
 * An updated row keeps its id, so a deleted row elsewhere may have the same one. They come from a
 * scan of no columns, which opens no data file.
 */
public final class StableIds {
  private static final int BATCH_ROWS = 1 << 16;

  private record Key(String table, List<String> dataFiles, FragmentState fragment)
      implements ReadCache.Key<StableIds> {
    @Override
    public long heapBytes(StableIds ids) {
      return 44L * ids.ranges.size();
    }
  }

  private final List<RowIdRanges.IdRange> ranges;
  private final int[] firstOffsets;

  private StableIds(List<RowIdRanges.IdRange> ranges) {
    this.ranges = ranges;
    this.firstOffsets = ranges.stream().mapToInt(RowIdRanges.IdRange::firstOffset).toArray();
  }

  public static StableIds of(Fragment fragment, ReadContext context) {
    FragmentState state = FragmentState.of(List.of(fragment), IndexBinding.RowIds.STABLE).get(0);
    Key key = new Key(context.table().location().identity(), fragment.dataFiles(), state);
    return context.cached(key, () -> scan(fragment, context));
  }

  /** The way back, from ids to the rows of several fragments. */
  public static RowIdRanges inverse(
      FileIdentity index, List<Fragment> fragments, ReadContext context) {
    return context.cached(
        new RowIdRanges.Key(index, FragmentState.of(fragments, IndexBinding.RowIds.STABLE)),
        () -> {
          List<RowIdRanges.IdRange> ranges = new ArrayList<>();
          for (int slot = 0; slot < fragments.size(); slot++) {
            context.checkCancelled().run();
            for (RowIdRanges.IdRange range : of(fragments.get(slot), context).ranges) {
              ranges.add(
                  new RowIdRanges.IdRange(
                      range.firstId(), slot, range.firstOffset(), range.length()));
            }
          }
          return new RowIdRanges(ranges);
        });
  }

  /** The id of a live row. */
  public long idAt(int offset) {
    int found = Arrays.binarySearch(firstOffsets, offset);
    RowIdRanges.IdRange range = ranges.get(found >= 0 ? found : -found - 2);
    return range.firstId() + offset - range.firstOffset();
  }

  private static StableIds scan(Fragment fragment, ReadContext context) {
    LiveRows.of(fragment, context); // Names a damaged deletion file, before Lance reads it.
    RowIdRanges.Builder ranges = new RowIdRanges.Builder();
    List<Column> columns = List.of(Column.ROW_ID, Column.ROW_ADDRESS);
    try (BatchStream batches = context.data().scan(List.of(fragment), columns, BATCH_ROWS)) {
      batches.forEach(
          batch -> {
            long[] ids = ((ColumnValues.Longs) batch.columns().get(0)).values();
            long[] addresses = ((ColumnValues.Longs) batch.columns().get(1)).values();
            for (int row = 0; row < batch.size(); row++) {
              ranges.add(ids[row], 0, (int) addresses[row]);
            }
          });
    }
    return new StableIds(ranges.build());
  }
}
