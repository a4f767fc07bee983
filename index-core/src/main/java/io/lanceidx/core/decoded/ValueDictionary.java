package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives ordinals to the values of a fragment as they are read. */
final class ValueDictionary {
  private static final int ENTRY_BYTES = 32;

  /** What a string takes besides its bytes, once it is an object. */
  private static final int STRING_BYTES = 48;

  private final BytesTable strings = new BytesTable();
  private final Map<Value, Integer> others = new HashMap<>();

  /** By ordinal; null for a string. */
  private final List<@Nullable Value> keys = new ArrayList<>();

  private long keyBytes;

  int ordinalOf(ColumnValues values, int row) {
    if (!(values instanceof ColumnValues.Slices slices) || slices.nulls().get(row)) {
      return ordinalOf(values.get(row));
    }
    int ordinal =
        strings.ordinalOf(slices.data(), slices.starts()[row], slices.ends()[row], keys.size());
    if (ordinal == keys.size()) {
      add(null, STRING_BYTES + slices.ends()[row] - slices.starts()[row]);
    }
    return ordinal;
  }

  /** Not for a string or a binary. */
  int ordinalOf(Value value) {
    int ordinal = others.computeIfAbsent(value, any -> keys.size());
    if (ordinal == keys.size()) {
      add(value, value.heapBytes());
    }
    return ordinal;
  }

  private void add(@Nullable Value key, long bytes) {
    keys.add(key);
    keyBytes += bytes;
  }

  /** While it is being built. */
  long heapBytes() {
    return keyBytes + (long) ENTRY_BYTES * keys.size();
  }

  /** What the values that {@link #finish} returns take at most. */
  long keyBytes() {
    return keyBytes;
  }

  /**
   * The values by ordinal. A small dictionary is sorted, NULL first, and the ordinals are
   * renumbered to match. Fragments with the same values then have equal dictionaries.
   */
  List<Value> finish(Ordinals ordinals) {
    List<Value> values = new Keys(keys, strings.strings());
    if (!CostModel.isNarrow(keys.size()) || keyBytes > MemoryBudget.CHUNK_BYTES) {
      return values;
    }
    List<Value> all = List.copyOf(values);
    int[] order =
        IntStream.range(0, keys.size())
            .boxed()
            .sorted(Comparator.comparing(all::get, Value.nullFirst(Value::compare)))
            .mapToInt(Integer::intValue)
            .toArray();
    int[] renumbered = new int[order.length];
    IntStream.range(0, order.length).forEach(place -> renumbered[order[place]] = place);
    ordinals.renumber(renumbered);
    return Arrays.stream(order).mapToObj(all::get).toList();
  }

  private static final class Keys extends AbstractList<Value> implements RandomAccess {
    private final List<@Nullable Value> others;
    private final IntFunction<Value> strings;

    Keys(List<@Nullable Value> others, IntFunction<Value> strings) {
      this.others = others;
      this.strings = strings;
    }

    @Override
    public Value get(int ordinal) {
      Value other = others.get(ordinal);
      return other == null ? strings.apply(ordinal) : other;
    }

    @Override
    public int size() {
      return others.size();
    }
  }
}
