package io.lanceidx.core.column;

import io.lanceidx.core.query.Detail;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.value.Value;
import java.util.List;
import org.roaringbitmap.BatchIterator;

/**
 * The ordinal kernel: walks the rows of the masks and counts their ordinals. It serves any number
 * of columns from any source. Fragments that share their dictionaries share a table, and a walk for
 * presence ends once that table has seen every combination.
 */
final class Tally implements Cells {
  private static final int BATCH_ROWS = 2048;

  private final List<ColumnSource> columns;
  private final Masks masks;
  private final Detail detail;
  private final int[] offsets = new int[BATCH_ROWS];
  private final int[][] ordinals;
  private Cells cells = Cells.ofRows(0);
  private int slot;

  Tally(List<ColumnSource> columns, Masks masks, Detail detail) {
    this.columns = columns;
    this.masks = masks;
    this.detail = detail;
    this.ordinals = new int[columns.size()][BATCH_ROWS];
  }

  @Override
  public boolean next() {
    while (!cells.next()) {
      if (!skipEmptyMasks()) {
        return false;
      }
      cells = fillTable();
    }
    return true;
  }

  @Override
  public Value key(int column) {
    return cells.key(column);
  }

  @Override
  public long rows() {
    return cells.rows();
  }

  private boolean skipEmptyMasks() {
    while (slot < masks.size() && masks.get(slot).isEmpty()) {
      slot++;
    }
    return slot < masks.size();
  }

  private CellTable fillTable() {
    List<Encoded> encoded = encode();
    CellTable table = CellTable.of(encoded.stream().map(Encoded::keys).toList());
    boolean shared = sharesDictionaries(encoded);
    while (true) {
      count(encoded, table);
      slot = shared && isDone(table) ? masks.size() : slot + 1;
      if (!shared || table.isFull() || !skipEmptyMasks()) {
        return table;
      }
      encoded = encode();
      if (!sharesDictionaries(encoded)) {
        return table; // An index failed, and its column is stored from here on.
      }
    }
  }

  private List<Encoded> encode() {
    return columns.stream().map(column -> column.encode(slot, masks.get(slot))).toList();
  }

  private static boolean sharesDictionaries(List<Encoded> encoded) {
    return encoded.stream().allMatch(column -> column.scope() == Encoded.Scope.ALL_FRAGMENTS);
  }

  private boolean isDone(CellTable table) {
    return detail != Detail.COUNTS && table.isSaturated();
  }

  private void count(List<Encoded> encoded, CellTable table) {
    BatchIterator rows = masks.get(slot).getBatchIterator();
    while (rows.hasNext() && !isDone(table)) {
      int count = rows.nextBatch(offsets);
      for (int column = 0; column < ordinals.length; column++) {
        encoded.get(column).ordinals().gather(offsets, count, ordinals[column]);
      }
      table.add(ordinals, count);
    }
  }
}
