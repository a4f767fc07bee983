package io.lanceidx.core.exec;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.rows.StoredRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Generation;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * One task's part of a table whose MemWAL, Lance's write-ahead log, holds unmerged {@link
 * Generation}s. A row counts unless a newer generation has its primary key, or it only marks its
 * key as deleted.
 *
 * @param rows fragments of the table itself, or one generation
 * @param newer the generations that can take their rows' places
 */
public record MemWalRead(Source rows, List<Source> newer, List<Column> primaryKey)
    implements Serializable {
  private static final Column TOMBSTONE =
      new Column(List.of("_tombstone"), ColumnType.Scalar.BOOLEAN);

  /** Each task reads the keys of all newer generations, so it takes many rows. */
  private static final long ROWS_PER_TASK = 4L * MemoryBudget.ROWS_PER_SCAN;

  /** Some fragments of a table or a generation. */
  public record Source(TableVersion table, List<Fragment> fragments) implements Serializable {
    static Source of(Generation generation) {
      return new Source(generation.rows().table(), generation.rows().fragments());
    }
  }

  public static List<MemWalRead> tasksFor(Snapshot snapshot) {
    List<Column> key = snapshot.memWal().orElseThrow().primaryKey();
    List<Generation> all = snapshot.unmerged();
    List<MemWalRead> tasks = new ArrayList<>();
    for (List<Fragment> group : Fragment.inGroupsOf(ROWS_PER_TASK, snapshot.fragments())) {
      tasks.add(
          new MemWalRead(
              new Source(snapshot.table(), group), all.stream().map(Source::of).toList(), key));
    }
    for (Generation generation : all) {
      tasks.add(
          new MemWalRead(
              Source.of(generation),
              all.stream()
                  .filter(
                      other ->
                          other.shard().equals(generation.shard())
                              && other.number() > generation.number())
                  .map(Source::of)
                  .toList(),
              key));
    }
    return tasks;
  }

  /** The context is that of {@code rows}. */
  public BatchStream read(List<Column> columns, OptionalInt batchRows, ReadContext context) {
    List<MutableRoaringBitmap> visible =
        rows.fragments().stream()
            .map(fragment -> LiveRows.of(fragment, context).toMutableRoaringBitmap().clone())
            .toList();
    if (!primaryKey.isEmpty()) {
      hideReplacedRows(visible, context);
    }
    if (rows.table().column(TOMBSTONE.path()).equals(Optional.of(TOMBSTONE))) {
      hide(visible, List.of(TOMBSTONE), List.of(Value.of(true))::equals, context);
    }
    return new StoredRows(context, columns, batchRows)
        .read(new FragmentMasks(rows.fragments(), visible::get));
  }

  /** It holds as many of the newer keys at a time as its memory allows. */
  private void hideReplacedRows(List<MutableRoaringBitmap> visible, ReadContext context) {
    Set<List<Value>> keys = new HashSet<>();
    long[] bytes = {0};
    for (Source generation : newer) {
      try (ReadContext other =
              new ReadContext(context.engine(), generation.table(), context.checkCancelled());
          BatchStream batches =
              new StoredRows(other, primaryKey, OptionalInt.empty())
                  .read(FragmentMasks.live(generation.fragments(), other))) {
        batches.forEach(
            batch -> {
              for (int row = 0; row < batch.size(); row++) {
                List<Value> key = valuesOf(batch, row);
                bytes[0] +=
                    keys.add(key)
                        ? MemoryBudget.GROUP_OVERHEAD_BYTES
                            + key.stream().mapToLong(Value::heapBytes).sum()
                        : 0;
              }
              if (bytes[0] > context.memory().mostScratchBytes()) {
                hide(visible, primaryKey, keys::contains, context);
                keys.clear();
                bytes[0] = 0;
              }
            });
      }
    }
    if (!keys.isEmpty()) {
      hide(visible, primaryKey, keys::contains, context);
    }
  }

  private void hide(
      List<MutableRoaringBitmap> visible,
      List<Column> columns,
      Predicate<List<Value>> isHidden,
      ReadContext context) {
    StoredRows stored = new StoredRows(context, columns, OptionalInt.empty());
    for (int slot = 0; slot < visible.size(); slot++) {
      MutableRoaringBitmap hidden = new MutableRoaringBitmap();
      IntIterator offsets = visible.get(slot).getIntIterator();
      try (BatchStream batches = stored.read(rows.fragments().get(slot), visible.get(slot))) {
        batches.forEach(
            batch -> {
              for (int row = 0; row < batch.size(); row++) {
                int offset = offsets.next();
                if (isHidden.test(valuesOf(batch, row))) {
                  hidden.add(offset);
                }
              }
            });
      }
      visible.get(slot).andNot(hidden);
    }
  }

  private static List<Value> valuesOf(Batch batch, int row) {
    Value[] values = new Value[batch.columns().size()];
    Arrays.setAll(values, column -> batch.columns().get(column).get(row));
    return List.of(values);
  }
}
