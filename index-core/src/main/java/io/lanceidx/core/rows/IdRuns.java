package io.lanceidx.core.rows;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.io.FileIdentity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Row ids of some fragments, as sorted runs in which id and offset rise together. Immutable. */
final class IdRuns {
  /** Names the runs that one index file needs for some fragments. */
  record Key(FileIdentity index, List<FragmentState> fragments) implements IndexCache.Key<IdRuns> {
    @Override
    public long heapBytes(IdRuns runs) {
      return 44L * runs.runs.size() + 64L * fragments.size();
    }
  }

  record Run(long firstId, int slot, int firstOffset, int length) {}

  static final class Builder {
    private final List<Run> runs = new ArrayList<>();
    private long firstId;
    private int slot;
    private int firstOffset;
    private int length;

    void add(long id, int slot, int offset) {
      if (slot != this.slot || id != firstId + length || offset != firstOffset + length) {
        endRun();
        this.firstId = id;
        this.slot = slot;
        this.firstOffset = offset;
      }
      length++;
    }

    private void endRun() {
      if (length > 0) {
        runs.add(new Run(firstId, slot, firstOffset, length));
      }
      length = 0;
    }

    /** The runs, in the order in which they were added. */
    List<Run> build() {
      endRun();
      return runs;
    }
  }

  private final List<Run> runs;
  private final long[] firstIds;

  IdRuns(List<Run> runs) {
    this.runs = runs.stream().sorted(Comparator.comparingLong(Run::firstId)).toList();
    this.firstIds = this.runs.stream().mapToLong(Run::firstId).toArray();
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
      Run run = runs.get(at);
      if (rowId - run.firstId() < run.length()) {
        sink.accept(run.slot(), run.firstOffset() + (int) (rowId - run.firstId()));
      }
    }
  }
}
