package io.lanceidx.core.rowid;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.io.FileIdentity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Row ids of some fragments, as sorted ranges in which id and offset rise together. Immutable. */
final class RowIdRanges {
  /** Names the ranges that one index file needs for some fragments. */
  record Key(FileIdentity index, List<FragmentState> fragments)
      implements ReadCache.Key<RowIdRanges> {
    @Override
    public long heapBytes(RowIdRanges ranges) {
      return 44L * ranges.ranges.size() + 64L * fragments.size();
    }
  }

  record IdRange(long firstId, int slot, int firstOffset, int length) {}

  static final class Builder {
    private final List<IdRange> ranges = new ArrayList<>();
    private long firstId;
    private int slot;
    private int firstOffset;
    private int length;

    void add(long id, int slot, int offset) {
      if (slot != this.slot || id != firstId + length || offset != firstOffset + length) {
        endRange();
        this.firstId = id;
        this.slot = slot;
        this.firstOffset = offset;
      }
      length++;
    }

    private void endRange() {
      if (length > 0) {
        ranges.add(new IdRange(firstId, slot, firstOffset, length));
      }
      length = 0;
    }

    /** The ranges, in the order in which they were added. */
    List<IdRange> build() {
      endRange();
      return ranges;
    }
  }

  private final List<IdRange> ranges;
  private final long[] firstIds;

  RowIdRanges(List<IdRange> ranges) {
    this.ranges = ranges.stream().sorted(Comparator.comparingLong(IdRange::firstId)).toList();
    this.firstIds = this.ranges.stream().mapToLong(IdRange::firstId).toArray();
  }

  Locator locator() {
    return new Locator();
  }

  final class Locator implements RowLocator {
    private static final int NEAR = 8;

    /** Where the last id was. Ids mostly come in order, so the next is seldom far. */
    private int at;

    @Override
    public void locate(long rowId, RowSink sink) {
      if (firstIds.length == 0 || rowId < firstIds[0]) {
        return;
      }
      if (rowId < firstIds[at] || (at + NEAR < firstIds.length && rowId >= firstIds[at + NEAR])) {
        int found = Arrays.binarySearch(firstIds, rowId);
        at = found >= 0 ? found : -found - 2;
      }
      while (at + 1 < firstIds.length && firstIds[at + 1] <= rowId) {
        at++;
      }
      IdRange range = ranges.get(at);
      if (rowId - range.firstId() < range.length()) {
        sink.accept(range.slot(), range.firstOffset() + (int) (rowId - range.firstId()));
      }
    }
  }
}
