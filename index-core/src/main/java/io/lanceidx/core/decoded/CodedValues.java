package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.BitSet;
import java.util.List;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A decoded column of strings, binaries or wide decimals: a dictionary, and an ordinal a row. */
record CodedValues(List<Value> keys, Ordinals ordinals, int end, long heapBytes)
    implements DecodedColumn.OfScalars {
  @Override
  public ColumnValues valuesAt(int[] offsets, int count) {
    BitSet nulls = new BitSet();
    Value[] values = new Value[count];
    for (int i = 0; i < count; i++) {
      values[i] = keys.get(ordinals.get(offsets[i]));
      if (values[i].isNull()) {
        nulls.set(i);
      }
    }
    return new ColumnValues.Listed(nulls, values);
  }

  @Override
  public FragmentOrdinals ordinalsOf(ImmutableRoaringBitmap rows, MemoryBudget memory) {
    return new FragmentOrdinals(keys, ordinals, FragmentOrdinals.Scope.ONE_FRAGMENT, end);
  }

  static final class Builder implements DecodedColumn.Builder {
    private final ValueDictionary dictionary = new ValueDictionary();
    private final Ordinals ordinals;
    private final long mostBytes;
    private int end = Integer.MAX_VALUE;

    Builder(Fragment fragment, MemoryBudget memory) {
      this.ordinals = new Ordinals(fragment.physicalRows(), 0);
      // The dictionary of the rows before is still held while this one grows.
      this.mostBytes = memory.mostScratchBytes() / 2;
    }

    @Override
    public boolean add(ColumnValues values, int first, int[] offsets, int count) {
      for (int i = 0; i < count; i++) {
        ordinals.set(offsets[i], dictionary.ordinalOf(values, first + i));
        if (dictionary.heapBytes() > mostBytes) {
          end = offsets[i] + 1;
          return false;
        }
      }
      return true;
    }

    @Override
    public DecodedColumn build() {
      List<Value> keys = dictionary.finish(ordinals);
      return new CodedValues(keys, ordinals, end, ordinals.heapBytes() + dictionary.keyBytes());
    }
  }
}
