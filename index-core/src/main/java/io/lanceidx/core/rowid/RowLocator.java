package io.lanceidx.core.rowid;

import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexBinding.RowIds;
import io.lanceidx.core.task.ReadContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Finds, among some fragments, the row that an index means by a row id. Not thread-safe. */
public sealed interface RowLocator permits RowLocator.ByAddress, RowIdRanges.Locator {
  /** Takes a row, as its fragment's position in the list (its slot) and its offset. */
  interface RowSink {
    void accept(int slot, int offset);
  }

  /** Hands the row to the sink, if it is in one of the fragments. */
  void locate(long rowId, RowSink sink);

  static RowLocator of(
      IndexBinding binding, FileIdentity file, List<Fragment> fragments, ReadContext context) {
    if (binding.rowIds() == RowIds.STABLE) {
      return StableIds.inverse(file, fragments, context).locator();
    }
    return binding.rowIds() == RowIds.REMAPPED
        ? RemappedIds.of(file, fragments, context)
            .<RowLocator>map(RowIdRanges::locator)
            .orElseGet(() -> new ByAddress(fragments))
        : new ByAddress(fragments);
  }

  /** For ids that are the rows' present addresses. */
  final class ByAddress implements RowLocator {
    private final int[] ids;
    private final int[] slots;
    private final int[] physicalRows;

    ByAddress(List<Fragment> fragments) {
      slots =
          IntStream.range(0, fragments.size())
              .boxed()
              .sorted(Comparator.comparingInt(slot -> fragments.get(slot).id()))
              .mapToInt(Integer::intValue)
              .toArray();
      ids = Arrays.stream(slots).map(slot -> fragments.get(slot).id()).toArray();
      physicalRows = Arrays.stream(slots).map(slot -> fragments.get(slot).physicalRows()).toArray();
    }

    @Override
    public void locate(long rowId, RowSink sink) {
      int id = (int) (rowId >>> 32);
      int guess = id - ids[0]; // Right whenever the ids have no gaps.
      int at =
          guess >= 0 && guess < ids.length && ids[guess] == id
              ? guess
              : Arrays.binarySearch(ids, id);
      if (at >= 0 && Integer.compareUnsigned((int) rowId, physicalRows[at]) < 0) {
        sink.accept(slots[at], (int) rowId);
      }
    }
  }
}
