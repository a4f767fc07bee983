package io.lanceidx.core.decoded;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.io.SideBySide;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.rows.StoredRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Decodes a stored column a fragment at a time, and keeps the result in the cache. Data files never
 * change, so an entry stays valid through appends, deletes and changes to other fragments.
 *
 * <p>A column that is too large for the cache, or that a row read only tests, goes around it. Only
 * the rows that are asked for are then read.
 */
public final class DecodedFragments {
  /**
   * The values of {@code rows}: all of the fragment's, those that were live when it was decoded, or
   * just some.
   */
  private record Decoded(ImmutableRoaringBitmap rows, DecodedColumn values) {
    @SuppressWarnings("ReferenceEquality")
    boolean holds(ImmutableRoaringBitmap wanted) {
      return wanted.first() < values.end()
          && (rows == wanted
              || (hasNoGaps() ? wanted.last() <= rows.last() : rows.contains(wanted)));
    }

    private boolean hasNoGaps() {
      return rows.getCardinality() == rows.last() + 1;
    }
  }

  /** {@code field} is as in {@link TableVersion#identityOf}. */
  private record Key(String table, List<String> dataFiles, String field)
      implements ReadCache.Key<Decoded> {
    @Override
    public long heapBytes(Decoded decoded) {
      return decoded.values().heapBytes() + decoded.rows().getLongSizeInBytes();
    }
  }

  private final Column column;
  private final List<Fragment> fragments;
  private final ReadContext context;
  private final StoredRows stored;
  private final String table;
  private final String field;
  private boolean caches;

  /** By slot: what the last read gave. One scan decodes many small fragments. */
  private final Map<Integer, Decoded> recent = new HashMap<>();

  public DecodedFragments(
      Column column, List<Fragment> fragments, Reuse reuse, ReadContext context) {
    this.column = column;
    this.fragments = fragments;
    this.context = context;
    this.stored = new StoredRows(context, List.of(column), OptionalInt.empty());
    this.table = context.table().location().identity();
    this.field = context.table().identityOf(column);
    this.caches = reuse == Reuse.LIKELY;
  }

  /**
   * At least the first of these live rows, which must not be empty; all of them, unless memory
   * forbids.
   */
  public DecodedColumn of(int slot, ImmutableRoaringBitmap rows) {
    Decoded decoded = find(slot, rows);
    return (decoded == null ? read(slot, rows) : decoded).values();
  }

  public static boolean isCached(
      ReadCache cache, TableVersion table, Fragment fragment, Column column) {
    return cache.find(
            new Key(table.location().identity(), fragment.dataFiles(), table.identityOf(column)),
            new ReadMetrics())
        != null;
  }

  /** Whether the cache has some of the fragments. */
  public boolean isPartlyCached() {
    return IntStream.range(0, fragments.size()).anyMatch(slot -> !isMissing(slot));
  }

  /**
   * All of these live rows, if they are in memory, or if decoding the fragment for the cache pays.
   */
  public Optional<DecodedColumn> kept(int slot, ImmutableRoaringBitmap rows) {
    Decoded decoded = find(slot, rows);
    if (decoded == null
        && caches
        && CostModel.paysToDecode(
            column.type(),
            rows.getCardinality(),
            fragments.get(slot),
            context.table().bytesPerRow())) {
      decoded = decodeFrom(slot);
    }
    return Optional.ofNullable(decoded)
        .filter(found -> found.holds(rows) && found.values().end() > rows.last())
        .map(Decoded::values);
  }

  private @Nullable Decoded find(int slot, ImmutableRoaringBitmap rows) {
    context.checkCancelled().run();
    Decoded decoded = recent.get(slot);
    if (decoded == null || !decoded.holds(rows)) {
      decoded = context.cache().find(keyOf(slot), context.metrics());
    }
    return decoded != null && decoded.holds(rows) ? decoded : null;
  }

  private Decoded read(int slot, ImmutableRoaringBitmap rows) {
    Decoded before = recent.get(slot);
    boolean tooLarge = before != null && before.values().end() != Integer.MAX_VALUE;
    // Small fragments share a scan, and a second question to one fragment is seldom the last.
    if (!tooLarge && (caches || before != null || CostModel.sharesAScan(fragments.get(slot)))) {
      Decoded whole = decodeFrom(slot);
      if (whole.holds(rows)) {
        return whole;
      }
    }
    recent.clear();
    FragmentMasks wanted = new FragmentMasks(fragments.subList(slot, slot + 1), any -> rows);
    // A scan would read the fragment from its start again for each part.
    int fitted =
        before == null || !tooLarge
            ? 0
            : (int) before.rows().rangeCardinality(0, before.values().end());
    recent.putAll(
        decode(
            slot,
            wanted,
            fitted > 0
                ? stored.readFirst(fitted, fragments.get(slot), rows)
                : stored.read(wanted)));
    return requireNonNull(recent.get(slot));
  }

  /** Decodes all live rows of a fragment, and of some after it that are not cached. */
  private Decoded decodeFrom(int slot) {
    int end = endOfScan(slot);
    recent.clear();
    if (caches
        && isMissing(end)
        && context
            .memory()
            .decodesSideBySide(
                Math.max(fragments.get(slot).physicalRows(), fragments.get(end).physicalRows())
                    * stored.rowBytes())) {
      SideBySide.of(() -> decodeWhole(slot, end), () -> decodeWhole(end, endOfScan(end)))
          .forEach(recent::putAll);
    } else {
      recent.putAll(decodeWhole(slot, end));
    }
    if (caches) {
      cacheRecent();
    }
    return requireNonNull(recent.get(slot));
  }

  /** The slot after the last fragment that shares a scan with this one. */
  private int endOfScan(int slot) {
    int end = slot + 1;
    long rows = fragments.get(slot).physicalRows();
    while (isMissing(end)
        && (rows += fragments.get(end).physicalRows())
            <= context.memory().rowsPerSharedScan(stored.rowBytes())) {
      end++;
    }
    return end;
  }

  private boolean isMissing(int slot) {
    return slot < fragments.size() && context.cache().find(keyOf(slot), new ReadMetrics()) == null;
  }

  private Map<Integer, Decoded> decodeWhole(int slot, int end) {
    List<Fragment> together = fragments.subList(slot, end);
    Optional<BatchStream> whole =
        together.size() == 1 ? stored.readWithDeleted(together.get(0)) : Optional.empty();
    FragmentMasks masks =
        whole.isPresent()
            ? new FragmentMasks(together, any -> Posting.everyOffsetIn(together.get(0)))
            : FragmentMasks.live(together, context);
    return decode(slot, masks, whole.orElseGet(() -> stored.read(masks)));
  }

  /** The size of the first fragments tells whether all would fit. */
  private void cacheRecent() {
    double bytes =
        recent.values().stream().mapToLong(decoded -> decoded.values().heapBytes()).sum();
    double rows =
        recent.keySet().stream().mapToLong(slot -> fragments.get(slot).physicalRows()).sum();
    double allRows = fragments.stream().mapToLong(Fragment::physicalRows).sum();
    caches =
        context.memory().mayCache(bytes / rows * allRows)
            && recent.values().stream()
                .allMatch(decoded -> decoded.values().end() == Integer.MAX_VALUE);
    if (caches) {
      context.metrics().add(Counter.CACHE_MISSES, recent.size());
      recent.forEach((slot, decoded) -> context.cache().put(keyOf(slot), decoded));
    }
  }

  /**
   * Decodes the batches, and closes them. They have the rows of the masks, whose first is that of
   * the fragment in {@code firstSlot}. The results are by slot.
   */
  private Map<Integer, Decoded> decode(int firstSlot, FragmentMasks masks, BatchStream batches) {
    Map<Integer, Decoded> decoded = new HashMap<>();
    int[] offsets = new int[OrdinalSource.BATCH_ROWS];
    try (batches) {
      Batch batch = new Batch(0, List.of());
      int used = 0;
      boolean room = true;
      for (int slot = 0; room && slot < masks.size(); slot++) {
        DecodedColumn.Builder builder =
            DecodedColumn.Builder.of(masks.fragment(slot), column.type(), context.memory());
        for (BatchIterator rows = masks.get(slot).getBatchIterator(); room && rows.hasNext(); ) {
          for (int left = rows.nextBatch(offsets); room && left > 0; ) {
            if (used == batch.size()) {
              Fragment fragment = masks.fragment(slot);
              batch = batches.next().orElseThrow(() -> stored.tooFewRows(fragment));
              used = 0;
            }
            int count = Math.min(left, batch.size() - used);
            room = builder.add(batch.columns().get(0), used, offsets, count);
            used += count;
            left -= count;
            System.arraycopy(offsets, count, offsets, 0, left);
          }
        }
        decoded.put(firstSlot + slot, new Decoded(masks.get(slot), builder.build()));
      }
    }
    return decoded;
  }

  private Key keyOf(int slot) {
    return new Key(table, fragments.get(slot).dataFiles(), field);
  }
}
