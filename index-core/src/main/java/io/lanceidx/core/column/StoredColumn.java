package io.lanceidx.core.column;

import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.decoded.DictionaryBuilder;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.decoded.FragmentOrdinals;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import java.util.List;
import io.lanceidx.core.mask.LiveRows;
import org.jspecify.annotations.Nullable;
import java.util.OptionalInt;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.rows.StoredRows;

/** A column read from the data files, at the rows asked about. */
public final class StoredColumn implements ColumnSource {
  private final List<Fragment> fragments;
  private final ReadContext context;
  private final StoredRows stored;
  private int probes;

  /** The ordinals of all live rows of the fragment that was tested last, and its slot. */
  private @Nullable FragmentOrdinals tested;

  private int testedSlot;

  public StoredColumn(Column column, List<Fragment> fragments, ReadContext context) {
    this.fragments = fragments;
    this.context = context;
    this.stored = new StoredRows(context, List.of(column), OptionalInt.empty());
  }

  @Override
  public RowSelection rowsWhere(Probe probe) {
    probes++;
    RowSelection byKey = new OrdinalSelection(probe, this::ordinalsOfLiveRows);
    return (slot, candidates) -> {
      if (probes > CostModel.MOST_READS_PER_COLUMN && ordinalsOfLiveRows(slot).end() > candidates.last()) {
        return byKey.among(slot, candidates);
      }
      long[] words = BitWords.empty(fragments.get(slot));
      stored.forEachValue(
          fragments.get(slot),
          candidates,
          (value, offset) -> {
            if (probe.accepts(value)) {
              BitWords.set(words, offset);
            }
            return true;
          });
      return BitWords.toBitmap(words);
    };
  }

  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    DictionaryBuilder dictionary = new DictionaryBuilder(fragments.get(slot), context.memory());
    stored.forEachValue(fragments.get(slot), rows, dictionary::add);
    return dictionary.build();
  }

  private FragmentOrdinals ordinalsOfLiveRows(int slot) {
    if (tested == null || testedSlot != slot) {
      tested = ordinalsOf(slot, LiveRows.of(fragments.get(slot), context));
      testedSlot = slot;
    }
    return tested;
  }
}
