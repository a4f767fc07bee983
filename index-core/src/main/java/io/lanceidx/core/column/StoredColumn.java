package io.lanceidx.core.column;

import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.LiveRows;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.rows.Selection;
import io.lanceidx.core.rows.StoredRows;
import io.lanceidx.core.rows.Words;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A column read from the data files, at the rows asked about. */
public final class StoredColumn implements ColumnSource {
  /** With more probes than this, a fragment is read once and encoded rather than once for each. */
  private static final int MOST_READS = 2;

  private record EncodedSlot(int slot, Encoded encoded) {}

  private final List<Fragment> fragments;
  private final ReadContext context;
  private final StoredRows stored;
  private int probes;
  private @Nullable EncodedSlot last;

  public StoredColumn(Column column, List<Fragment> fragments, ReadContext context) {
    this.fragments = fragments;
    this.context = context;
    this.stored = new StoredRows(context, List.of(column), OptionalInt.empty());
  }

  @Override
  public Selection rowsWhere(Probe probe) {
    probes++;
    Selection byKey = new OrdinalSelection(probe, this::encodeLiveRows);
    return (slot, candidates) -> {
      if (probes > MOST_READS) {
        return byKey.among(slot, candidates);
      }
      long[] words = Words.empty(fragments.get(slot));
      forEachRow(
          slot,
          candidates,
          (value, offset) -> {
            if (probe.accepts(value)) {
              Words.set(words, offset);
            }
          });
      return Words.toBitmap(words);
    };
  }

  @Override
  public Encoded encode(int slot, ImmutableRoaringBitmap rows) {
    Map<Value, Integer> numbers = new LinkedHashMap<>();
    Ordinals ordinals = new Ordinals(fragments.get(slot).physicalRows(), 0);
    forEachRow(
        slot,
        rows,
        (value, offset) ->
            ordinals.set(offset, numbers.computeIfAbsent(value, first -> numbers.size())));
    return new Encoded(List.copyOf(numbers.keySet()), ordinals, Encoded.Scope.ONE_FRAGMENT);
  }

  private Encoded encodeLiveRows(int slot) {
    if (last == null || last.slot() != slot) {
      last = new EncodedSlot(slot, encode(slot, LiveRows.of(fragments.get(slot), context)));
    }
    return last.encoded();
  }

  private void forEachRow(int slot, ImmutableRoaringBitmap rows, ObjIntConsumer<Value> visitor) {
    stored.forEachValue(fragments.get(slot), rows, visitor);
  }
}
