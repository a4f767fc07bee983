package io.lanceidx.core.exec;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.decoded.DecodedColumn;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.rows.StoredRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Reads the columns of selected rows: from the cache where it has or should have them, and
 * otherwise from the data files.
 */
record SelectedRows(
    FragmentGroup group, RowQuery query, OptionalInt batchRows, ReadContext context) {
  private static final int CACHED_BATCH_ROWS = 4096;

  BatchStream read(FragmentMasks rows) {
    List<Column> candidates = query.columns().stream().filter(this::mayBeKept).toList();
    boolean sharesScans =
        rows.size() > 1
            && candidates.size() < query.columns().size()
            && CostModel.sharesAScan(rows.fragment(0));
    if (candidates.isEmpty() || sharesScans) {
      return new StoredRows(context, query.columns(), batchRows).read(rows);
    }
    return BatchStream.concat(
        IntStream.range(0, rows.size())
            .filter(slot -> !rows.get(slot).isEmpty())
            .mapToObj(slot -> read(slot, rows.get(slot), candidates))
            .iterator());
  }

  private boolean mayBeKept(Column column) {
    return column.type().isOrdered()
        && context.table().column(column.path()).isPresent()
        && (query.reuse() == Reuse.LIKELY
            ? CostModel.isShort(column.type(), context.table().bytesPerRow())
            : group.decoded(column).isPartlyCached());
  }

  private BatchStream read(int slot, ImmutableRoaringBitmap rows, List<Column> candidates) {
    Map<Column, DecodedColumn.OfScalars> kept = new HashMap<>();
    for (Column column : candidates) {
      group
          .decoded(column)
          .kept(slot, rows)
          .ifPresent(values -> kept.put(column, (DecodedColumn.OfScalars) values));
    }
    List<Column> others =
        query.columns().stream().filter(column -> !kept.containsKey(column)).toList();
    OptionalInt size =
        others.isEmpty() ? OptionalInt.of(batchRows.orElse(CACHED_BATCH_ROWS)) : batchRows;
    IntIterator offsets = rows.getIntIterator();
    return new StoredRows(context, others, size)
        .read(group.fragments().get(slot), rows)
        .map(stored -> completed(stored, kept, offsets));
  }

  private Batch completed(
      Batch stored, Map<Column, DecodedColumn.OfScalars> kept, IntIterator rows) {
    int[] offsets = new int[stored.size()];
    for (int row = 0; row < offsets.length; row++) {
      offsets[row] = rows.next();
    }
    Iterator<ColumnValues> read = stored.columns().iterator();
    List<ColumnValues> columns = new ArrayList<>();
    for (Column column : query.columns()) {
      DecodedColumn.OfScalars decoded = kept.get(column);
      columns.add(decoded == null ? read.next() : decoded.valuesAt(offsets, offsets.length));
    }
    return new Batch(offsets.length, columns);
  }
}
