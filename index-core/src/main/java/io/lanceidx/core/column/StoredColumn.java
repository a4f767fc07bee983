package io.lanceidx.core.column;

import io.lanceidx.core.decoded.CodedLists;
import io.lanceidx.core.decoded.DecodedFragments;
import io.lanceidx.core.decoded.FragmentOrdinals;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.decoded.PackedNumbers;
import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.rows.StoredRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A column read from the data files, and decoded a fragment at a time. */
public final class StoredColumn implements ColumnSource {
  private final Column column;
  private final List<Fragment> fragments;
  private final ReadContext context;
  private final DecodedFragments decoded;
  private final Reuse reuse;
  private @Nullable StoredColumn nullsAlone;

  public StoredColumn(Column column, List<Fragment> fragments, Reuse reuse, ReadContext context) {
    this.column = column;
    this.fragments = fragments;
    this.context = context;
    this.reuse = reuse;
    this.decoded = new DecodedFragments(column, fragments, reuse, context);
  }

  public DecodedFragments decoded() {
    return decoded;
  }

  @Override
  public RowSelection rowsWhere(Probe probe) {
    if (probe.filter() instanceof ValueTest.HasLabel test) {
      return byLists((lists, rows, words) -> lists.mark(test, probe.wanted(), rows, words));
    }
    if (probe.filter() instanceof ValueTest.IsNull
        && column.path().size() == 1
        && !Numbers.fitBits(column.type())
        && !(column.type().isOrdered() && decoded.isPartlyCached())) {
      return new NullSelection(probe.wanted(), nullsAlone());
    }
    return column.type().isOrdered()
        ? NumberSelection.of(probe, this).orElseGet(() -> new OrdinalSelection(probe, this, 1))
        : rowByRow(probe);
  }

  private StoredColumn nullsAlone() {
    if (nullsAlone == null) {
      nullsAlone = new StoredColumn(column.nullsAlone(), fragments, reuse, context);
    }
    return nullsAlone;
  }

  private interface ListTest {
    void mark(CodedLists lists, ImmutableRoaringBitmap rows, long[] words);
  }

  private RowSelection byLists(ListTest test) {
    return (slot, candidates) -> {
      long[] words = BitWords.empty(fragments.get(slot));
      for (ImmutableRoaringBitmap left = candidates; !left.isEmpty(); ) {
        CodedLists lists = (CodedLists) decoded.of(slot, left);
        test.mark(lists, left, words);
        left = FragmentMasks.from(lists.end(), left);
      }
      return BitWords.toBitmap(words);
    };
  }

  /** Of a column of lists. */
  public RowSelection rowsWithElements() {
    return byLists(CodedLists::markFilled);
  }

  /** Of a column of lists. */
  public OrdinalSource elements(GroupKey.ByElement.EmptyList emptyList) {
    return (slot, rows) -> ((CodedLists) decoded.of(slot, rows)).elements(emptyList);
  }

  @Override
  public Value nth(FragmentMasks rows, SortKey.Direction direction, int n) {
    return Numbers.fitBits(column.type())
        ? LeadingNumbers.nth(this, column.type(), rows, direction, n)
        : ColumnSource.super.nth(rows, direction, n);
  }

  /** For a test of whether a list, a map or a struct inside a struct is NULL. */
  private RowSelection rowByRow(Probe probe) {
    StoredRows stored = new StoredRows(context, List.of(column), OptionalInt.empty());
    return (slot, candidates) -> {
      long[] words = BitWords.empty(fragments.get(slot));
      stored.forEachValue(
          fragments.get(slot),
          candidates,
          (value, offset) -> {
            if (probe.accepts(value)) {
              BitWords.set(words, offset);
            }
          });
      return BitWords.toBitmap(words);
    };
  }

  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    return decoded.of(slot, rows).ordinalsOf(rows, context.memory());
  }

  @Override
  public NumberReader numbersOf(int slot, ImmutableRoaringBitmap rows) {
    return (PackedNumbers) decoded.of(slot, rows);
  }
}
