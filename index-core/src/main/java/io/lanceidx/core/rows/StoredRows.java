package io.lanceidx.core.rows;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.rowid.StableIds;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.LongPredicate;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Reads stored columns at the rows of masks, in order: a few by id, many by a scan. */
public final class StoredRows {

  private final ReadContext context;
  private final List<Column> columns;
  private final int batchRows;
  private final long rowBytes;
  private final boolean canTake;

  /** With {@code batchRows} empty, a batch is sized by the width of the rows. */
  public StoredRows(ReadContext context, List<Column> columns, OptionalInt batchRows) {
    this.context = context;
    this.columns = columns;
    this.canTake = context.data().canTake(columns);
    this.rowBytes = Math.max(1, context.table().estimatedRowBytes(columns));

    this.batchRows = batchRows.orElse(MemoryBudget.batchRows(rowBytes));
  }

  /** The rows of one fragment. */
  public BatchStream read(Fragment fragment, ImmutableRoaringBitmap rows) {
    return read(new FragmentMasks(List.of(fragment), slot -> rows));
  }

  /** Visits the first column's value and the offset of each of the rows, in order. */
  public void forEachValue(
      Fragment fragment, ImmutableRoaringBitmap rows, ObjIntConsumer<Value> visitor) {
    IntIterator offsets = rows.getIntIterator();
    try (BatchStream batches = read(fragment, rows)) {
      for (Optional<Batch> batch = batches.next(); batch.isPresent(); batch = batches.next()) {
        ColumnValues values = batch.get().columns().get(0);
        for (int row = 0, size = batch.get().size(); row < size; row++) {
          visitor.accept(values.get(row), offsets.next());
        }
      }
    }
    if (offsets.hasNext()) {
      throw tooFewRows(fragment);
    }
  }

  /**
   * The same as {@link #read}, for a caller that has seen that only about so many of these rows fit
   * its memory at a time.
   */
  public BatchStream readFirst(int likelyRows, Fragment fragment, ImmutableRoaringBitmap rows) {
    return canTake
            && CostModel.prefersTake(
                likelyRows,
                fragment.liveRows(),
                context.memory().mostScratchBytes() / likelyRows,
                columns.size())
        ? take(fragment, rows, Math.max(1, likelyRows / 4))
        : read(fragment, rows);
  }

  public LanceIdxException tooFewRows(Fragment fragment) {
    return new LanceIdxException(
        "Fragment %d of Lance table %s has fewer rows than the manifest says."
            .formatted(fragment.id(), context.table()));
  }

  /** About how many bytes a row of these columns takes. */
  public long rowBytes() {
    return rowBytes;
  }

  /** The rows of all masks. No batch is empty. */
  public BatchStream read(FragmentMasks masks) {
    BatchStream parts =
        BatchStream.concat(
            new Iterator<>() {
              private int slot;

              @Override
              public boolean hasNext() {
                return slot < masks.size();
              }

              @Override
              public BatchStream next() {
                int first = slot++;
                if (!isScanned(masks, first)) {
                  return take(masks.fragment(first), masks.get(first), batchRows);
                }
                Optional<BatchStream> direct =
                    partlyTaken(masks.fragment(first), masks.get(first))
                        .or(() -> readFile(masks.fragment(first), () -> masks.words(first)));
                if (direct.isPresent()) {
                  return direct.get();
                }
                long rows = masks.fragment(first).physicalRows();
                while (rows < MemoryBudget.ROWS_PER_SCAN
                    && hasNext()
                    && isScanned(masks, slot)
                    && !prefersFile(masks.fragment(slot))) {
                  rows += masks.fragment(slot++).physicalRows();
                }
                return scan(masks, first, slot);
              }
            });
    return parts.filter(
        batch -> {
          context.checkCancelled().run();
          return batch.size() > 0;
        });
  }

  private boolean isScanned(FragmentMasks masks, int slot) {
    long wanted = masks.get(slot).getLongCardinality();
    long live = masks.fragment(slot).liveRows();
    if (wanted == 0 || columns.isEmpty()) {
      return false;
    }
    return !canTake || !CostModel.prefersTake(wanted, live, rowBytes, columns.size());
  }

  /**
   * Row ids, blobs and JSON can only be scanned. That is no reason to scan a large fragment's
   * vectors for a few of its rows.
   */
  private Optional<BatchStream> partlyTaken(Fragment fragment, ImmutableRoaringBitmap rows) {
    if (canTake || CostModel.sharesAScan(fragment)) {
      return Optional.empty();
    }
    Map<Boolean, List<Column>> byWay =
        columns.stream()
            .collect(Collectors.partitioningBy(column -> context.data().canTake(List.of(column))));
    List<Column> taken = requireNonNull(byWay.get(true));
    if (taken.isEmpty()
        || !CostModel.prefersTake(
            rows.getCardinality(),
            fragment.liveRows(),
            context.table().estimatedRowBytes(taken),
            taken.size())) {
      return Optional.empty();
    }
    return Optional.of(
        new ZippedBatches(
            new StoredRows(context, taken, OptionalInt.of(batchRows))
                .take(fragment, rows, batchRows),
            new StoredRows(context, requireNonNull(byWay.get(false)), OptionalInt.empty())
                .read(fragment, rows),
            columns.stream().map(Set.copyOf(taken)::contains).toList()));
  }

  private boolean prefersFile(Fragment fragment) {
    return CostModel.prefersDataFile(fragment, context.table().location().store());
  }

  /**
   * Every row of a fragment, the deleted ones too, if that is cheaper than reading the live ones.
   */
  public Optional<BatchStream> readWithDeleted(Fragment fragment) {
    return readFile(fragment, () -> null);
  }

  private Optional<BatchStream> readFile(Fragment fragment, Supplier<long @Nullable []> wanted) {
    Optional<BatchStream> rows =
        prefersFile(fragment)
            ? context.data().readFile(fragment, columns, batchRows, wanted.get())
            : Optional.empty();
    rows.ifPresent(any -> context.metrics().add(Counter.ROWS_SCANNED, fragment.liveRows()));
    return rows;
  }

  private BatchStream scan(FragmentMasks masks, int first, int end) {
    List<Fragment> fragments = IntStream.range(first, end).mapToObj(masks::fragment).toList();
    long live = fragments.stream().mapToLong(Fragment::liveRows).sum();
    long wanted = IntStream.range(first, end).mapToLong(s -> masks.get(s).getCardinality()).sum();
    context.metrics().add(Counter.ROWS_SCANNED, live);
    if (wanted == live) {
      return context.data().scan(fragments, columns, batchRows);
    }
    return context.data().scan(fragments, columns, batchRows, new InMasks(masks, first));
  }

  /** Tests addresses that come in the order of the masks' fragments. */
  private static final class InMasks implements LongPredicate {
    private final FragmentMasks masks;
    private int slot;
    private int fragmentId = -1;
    private long[] words = {};

    InMasks(FragmentMasks masks, int firstSlot) {
      this.masks = masks;
      this.slot = firstSlot - 1;
    }

    @Override
    public boolean test(long address) {
      while ((int) (address >>> 32) != fragmentId) {
        fragmentId = masks.fragment(++slot).id();
        words = masks.words(slot);
      }
      return BitWords.get(words, (int) address);
    }
  }

  private BatchStream take(Fragment fragment, ImmutableRoaringBitmap rows, int mostRows) {
    IntIterator offsets = rows.getIntIterator();
    return BatchStream.concat(
        new Iterator<>() {
          private int left = rows.getCardinality();

          @Override
          public boolean hasNext() {
            return left > 0;
          }

          @Override
          public BatchStream next() {
            int size = Math.min(left, mostRows);
            left -= size;
            if (columns.isEmpty()) {
              return BatchStream.of(new Batch(size, List.of()));
            }
            context.metrics().add(Counter.ROWS_SCANNED, size);
            IntToLongFunction idAt =
                context.table().stableRowIds()
                    ? StableIds.of(fragment, context)::idAt
                    : offset -> ((long) fragment.id() << 32) | offset;
            List<Long> rowIds = new ArrayList<>(size);
            while (rowIds.size() < size) {
              rowIds.add(idAt.applyAsLong(offsets.next()));
            }
            return context.data().take(rowIds, columns);
          }
        });
  }
}
