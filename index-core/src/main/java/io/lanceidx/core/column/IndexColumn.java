package io.lanceidx.core.column;

import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.IndexedFragments;
import io.lanceidx.core.rows.LiveRows;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.Selection;
import io.lanceidx.core.value.Value;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A column served by an index that lists each row under its value. Any call may throw {@link
 * UnusableFileException}.
 */
public abstract sealed class IndexColumn implements ColumnSource permits BitmapColumn, BtreeColumn {
  static final Comparator<Value> ASCENDING = Value::compare;

  final IndexedFragments on;
  private @Nullable DecodedIndex decoded;
  private @Nullable DecodedIndex sound;

  IndexColumn(IndexedFragments on) {
    this.on = on;
  }

  /** Opens a bitmap or btree segment that covers the fragments. */
  public static IndexColumn of(IndexedFragments on) {
    return on.index() instanceof BtreeIndex btree
        ? new BtreeColumn(btree, on)
        : new BitmapColumn((BitmapIndex) on.index(), on);
  }

  /** Reads the whole index. */
  abstract DecodedIndex decode();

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
