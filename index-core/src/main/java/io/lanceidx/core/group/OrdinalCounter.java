package io.lanceidx.core.group;

import org.roaringbitmap.BatchIterator;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.decoded.FragmentOrdinals;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import java.util.List;
import org.roaringbitmap.buffer.MutableRoaringBitmap;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.value.Value;

/**
 * The ordinal kernel: walks the rows of the masks and counts their ordinals. It serves any number of
 * columns from any source. Fragments that share their dictionaries share a table, and a walk for
 * presence ends once that table has seen every combination.
 */
public final class OrdinalCounter implements ValueCountCursor {
  private static final int BATCH_ROWS = 2048;

  private final List<? extends OrdinalSource> columns;
  private final FragmentMasks masks;
  private final NeededDetail detail;
  private final int[] offsets = new int[BATCH_ROWS];
  private final int[][] ordinals;
  private ValueCountCursor counted = ValueCountCursor.ofRows(0);
  private int slot = -1;

  /** The rows of the fragment in that slot that are still to be counted. */
  private ImmutableRoaringBitmap left = new MutableRoaringBitmap();

  public OrdinalCounter(List<? extends OrdinalSource> columns, FragmentMasks masks, NeededDetail detail) {
    this.columns = columns;
    this.masks = masks;
    this.detail = detail;
    this.ordinals = new int[columns.size()][BATCH_ROWS];
  }

  @Override
  public boolean next() {
    while (!counted.next()) {
      if (!findRows()) {
        return false;
      }
      counted = fillTable();
    }
    return true;
  }

  @Override
  public Value key(int column) {
    return counted.key(column);
  }

  @Override
  public long rows() {
    return counted.rows();
  }

  private boolean findRows() {
    while (left.isEmpty() && slot + 1 < masks.size()) {
      left = masks.get(++slot);
    }
    return !left.isEmpty();
  }

  private CountTable fillTable() {
    List<FragmentOrdinals> fragment = readOrdinals();
    CountTable table = CountTable.of(fragment.stream().map(FragmentOrdinals::keys).toList());
    boolean shared = sharesDictionaries(fragment);
    while (true) {
      count(fragment, table);
      if (shared && isDone(table)) {
        slot = masks.size();
      }
      if (!shared || table.isFull() || !findRows()) {
        return table;
      }
      fragment = readOrdinals();
      if (!sharesDictionaries(fragment)) {
        return table; // An index failed, and its column is stored from here on.
      }
    }
  }

  private List<FragmentOrdinals> readOrdinals() {
    return columns.stream().map(column -> column.ordinalsOf(slot, left)).toList();
  }

  private static boolean sharesDictionaries(List<FragmentOrdinals> fragment) {
    return fragment.stream().allMatch(column -> column.scope() == FragmentOrdinals.Scope.ALL_FRAGMENTS);
  }

  private boolean isDone(CountTable table) {
    return detail != NeededDetail.COUNTS && table.isSaturated();
  }

  /** Counts the rows for which every column has ordinals, and takes them off those that are left. */
  private void count(List<FragmentOrdinals> fragment, CountTable table) {
    int end = fragment.stream().mapToInt(FragmentOrdinals::end).min().orElseThrow();
    ImmutableRoaringBitmap now = left;
    left = new MutableRoaringBitmap();
    if (end <= now.last()) {
      MutableRoaringBitmap first = now.limit((int) now.rankLong(end - 1));
      left = ImmutableRoaringBitmap.andNot(now, first);
      now = first;
    }
    BatchIterator rows = now.getBatchIterator();
    while (rows.hasNext() && !isDone(table)) {
      int count = rows.nextBatch(offsets);
      for (int column = 0; column < ordinals.length; column++) {
        fragment.get(column).ordinals().gather(offsets, count, ordinals[column]);
      }
      table.add(ordinals, count);
    }
  }
}
