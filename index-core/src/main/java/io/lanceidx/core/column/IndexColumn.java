package io.lanceidx.core.column;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.lance.DamagedFileException;
import io.lanceidx.core.lance.FileIdentity;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.FragmentState;
import io.lanceidx.core.rows.LiveRows;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.rows.Selection;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A column served by an index that lists each row under its value. Any call may throw {@link
 * DamagedFileException}.
 */
public abstract sealed class IndexColumn implements ColumnSource permits BitmapColumn, BtreeColumn {
  private record SuspectsKey(FileIdentity file, FragmentState fragment)
      implements IndexCache.Key<ImmutableRoaringBitmap> {
    @Override
    public long heapBytes(ImmutableRoaringBitmap suspects) {
      return 64 + suspects.getLongSizeInBytes();
    }
  }

  static final Comparator<Value> ASCENDING = Value::compare;

  final IndexedFragments on;
  private @Nullable DecodedIndex decoded;
  private @Nullable DecodedIndex sound;

  IndexColumn(IndexedFragments on) {
    this.on = on;
  }

  /** Opens a bitmap or btree segment that covers the fragments. */
  public static IndexColumn open(
      IndexBinding binding, List<Fragment> fragments, ReadContext context) {
    Index index = context.open(binding);
    IndexedFragments on = new IndexedFragments(binding, index, fragments, context);
    return index instanceof BtreeIndex btree
        ? new BtreeColumn(btree, on)
        : new BitmapColumn((BitmapIndex) index, on);
  }

  /** Reads the whole index. */
  abstract DecodedIndex decode();

  /** For each fragment, the offsets listed under two keys or none. Reads the whole index. */
  List<ImmutableRoaringBitmap> findSuspects() {
    return decoded().suspects();
  }

  public long bytes() {
    return on.index().bytes();
  }

  /**
   * The fragments in which some live row is not in exactly one posting. What is cached is the
   * suspect rows, dead or alive, so a later delete does not call for another check.
   */
  public Set<Fragment> staleFragments() {
    List<SuspectsKey> keys =
        on.states().stream().map(state -> new SuspectsKey(on.index().file(), state)).toList();
    List<ImmutableRoaringBitmap> suspects = new ArrayList<>();
    for (SuspectsKey key : keys) {
      Optional.ofNullable(on.context().cache().find(key, on.context().metrics()))
          .ifPresent(suspects::add);
    }
    if (suspects.size() < keys.size()) {
      suspects = findSuspects();
      for (int slot = 0; slot < keys.size(); slot++) {
        on.context().cache().put(keys.get(slot), suspects.get(slot));
      }
    }
    Set<Fragment> stale = new HashSet<>();
    for (int slot = 0; slot < keys.size(); slot++) {
      if (hasLiveRow(slot, suspects.get(slot))) {
        stale.add(on.fragments().get(slot));
      }
    }
    return stale;
  }

  /** For one fragment, how many live rows the index does not list under exactly their value. */
  public long countWrongRows(int slot, StoredColumn stored) {
    DecodedIndex index = decoded();
    ImmutableRoaringBitmap live = LiveRows.of(on.fragments().get(slot), on.context());
    ImmutableRoaringBitmap listedOnce =
        ImmutableRoaringBitmap.andNot(live, index.suspects().get(slot));
    long[] wrong = {live.getLongCardinality() - listedOnce.getLongCardinality()};
    stored.forEachRow(
        slot,
        listedOnce,
        (value, offset) -> {
          if (!index.keys().get(index.ordinals().get(slot).get(offset)).equals(value)) {
            wrong[0]++;
          }
        });
    return wrong[0];
  }

  @Override
  public Encoded encode(int slot, ImmutableRoaringBitmap rows) {
    return sound().encode(slot);
  }

  @Override
  public Cells values(Masks rows, Detail detail) {
    DecodedIndex index = sound();
    return detail == Detail.COUNTS ? index.count(rows) : new Tally(List.of(this), rows, detail);
  }

  /** Answers a probe from the decoded index. */
  final Selection byOrdinals(Probe probe) {
    return new OrdinalSelection(probe, sound()::encode);
  }

  private DecodedIndex sound() {
    if (sound == null) {
      sound = requireSound(decoded());
    }
    return sound;
  }

  /** Decoding shows a stale index whatever the policy, and a row without a key has no ordinal. */
  final DecodedIndex requireSound(DecodedIndex index) {
    for (int slot = 0; slot < index.suspects().size(); slot++) {
      DamagedFileException.check(
          !hasLiveRow(slot, index.suspects().get(slot)),
          "it is stale, and lists a row under two keys or under none");
    }
    return index;
  }

  private boolean hasLiveRow(int slot, ImmutableRoaringBitmap rows) {
    return !rows.isEmpty()
        && ImmutableRoaringBitmap.intersects(
            rows, LiveRows.of(on.fragments().get(slot), on.context()));
  }

  private DecodedIndex decoded() {
    if (decoded == null) {
      decoded = decoded(on.fragments().size(), this::decode);
    }
    return decoded;
  }

  final DecodedIndex decoded(int slots, Supplier<DecodedIndex> decode) {
    return on.context().cached(new DecodedIndex.Key(on.index().file(), on.states(), slots), decode);
  }
}
