package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A decoded column of strings, binaries or wide decimals: a dictionary, and an ordinal a row. */
record CodedValues(List<Value> keys, Ordinals ordinals, int end) implements DecodedColumn {
  @Override
  public FragmentOrdinals ordinalsOf(ImmutableRoaringBitmap rows, MemoryBudget memory) {
    return new FragmentOrdinals(keys, ordinals, FragmentOrdinals.Scope.ONE_FRAGMENT, end);
  }

  @Override
  public long heapBytes() {
    return ordinals.heapBytes() + keys.stream().mapToLong(Value::heapBytes).sum();
  }

  static final class Builder implements DecodedColumn.Builder {
    private static final int ENTRY_BYTES = 32;
    private static final Comparator<Value> NULL_FIRST =
        (left, right) ->
            left.isNull() || right.isNull()
                ? Boolean.compare(right.isNull(), left.isNull())
                : Value.compare(left, right);

    private final List<Value> keys = new ArrayList<>();
    private final BytesTable strings = new BytesTable();
    private final Map<Value, Integer> others = new HashMap<>();
    private final Ordinals ordinals;
    private long freeBytes;
    private int end = Integer.MAX_VALUE;

    Builder(Fragment fragment, MemoryBudget memory) {
      this.ordinals = new Ordinals(fragment.physicalRows(), 0);
      this.freeBytes = memory.mostScratchBytes();
    }

    @Override
    public boolean add(ColumnValues values, int first, int[] offsets, int count) {
      BitSet nulls = values.nulls();
      for (int i = 0; i < count; i++) {
        int row = first + i;
        int ordinal =
            values instanceof ColumnValues.Slices slices && !nulls.get(row)
                ? strings.ordinalOf(
                    slices.data(), slices.starts()[row], slices.ends()[row], keys.size())
                : others.computeIfAbsent(values.get(row), any -> keys.size());
        ordinals.set(offsets[i], ordinal);
        if (ordinal == keys.size()) {
          Value key =
              values instanceof ColumnValues.Slices && !nulls.get(row)
                  ? new Value.Bytes(strings.newest())
                  : values.get(row);
          keys.add(key);
          freeBytes -= key.heapBytes() + ENTRY_BYTES;
          if (freeBytes < 0) {
            end = offsets[i] + 1;
            return false;
          }
        }
      }
      return true;
    }

    /** A small dictionary is sorted, so that fragments with the same values get equal ones. */
    @Override
    public DecodedColumn build() {
      if (!CostModel.isNarrow(keys.size())) {
        return new CodedValues(keys, ordinals, end);
      }
      int[] order =
          IntStream.range(0, keys.size())
              .boxed()
              .sorted(Comparator.comparing(keys::get, NULL_FIRST))
              .mapToInt(Integer::intValue)
              .toArray();
      int[] renumbered = new int[order.length];
      IntStream.range(0, order.length).forEach(place -> renumbered[order[place]] = place);
      ordinals.renumber(renumbered);
      return new CodedValues(Arrays.stream(order).mapToObj(keys::get).toList(), ordinals, end);
    }
  }
}
