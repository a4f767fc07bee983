package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Numbers;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** One fragment of a stored column, in memory. It does not change once it is built. */
public sealed interface DecodedColumn permits DecodedColumn.OfScalars, CodedLists {
  /** The ordinals of the rows, which must be among those that were decoded. */
  FragmentOrdinals ordinalsOf(ImmutableRoaringBitmap rows, MemoryBudget memory);

  /** Only offsets below this were decoded; more would not have fitted in memory. */
  int end();

  long heapBytes();

  /** A column of scalars. */
  sealed interface OfScalars extends DecodedColumn permits PackedNumbers, CodedValues {
    /** The values at the first {@code count} offsets, which ascend and were decoded. */
    ColumnValues valuesAt(int[] offsets, int count);
  }

  /** Takes the values of some rows, in the order of their offsets. */
  interface Builder {
    static Builder of(Fragment fragment, ColumnType type, MemoryBudget memory) {
      if (type instanceof ColumnType.ListOf) {
        return new CodedLists.Builder(fragment, memory);
      }
      return Numbers.fitBits(type) || type == ColumnType.Scalar.VOID
          ? new PackedNumbers.Builder(fragment, type, memory)
          : new CodedValues.Builder(fragment, memory);
    }

    /**
     * Takes {@code count} rows of a batch from its row {@code first} on, which lie at the first
     * {@code count} offsets. Returns whether there is room for more.
     */
    boolean add(ColumnValues values, int first, int[] offsets, int count);

    DecodedColumn build();
  }
}
