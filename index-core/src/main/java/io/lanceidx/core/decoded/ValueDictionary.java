package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Gives ordinals to the values of a fragment as they are read. It makes an object only for a new
 * value.
 */
final class ValueDictionary {
  private static final int ENTRY_BYTES = 32;

  private final BytesTable strings = new BytesTable();
  private final Map<Value, Integer> others = new HashMap<>();
  private final List<Value> keys = new ArrayList<>();
  private long heapBytes;

  int ordinalOf(ColumnValues values, int row) {
    if (!(values instanceof ColumnValues.Slices slices) || slices.nulls().get(row)) {
      return ordinalOf(values.get(row));
    }
    int ordinal =
        strings.ordinalOf(slices.data(), slices.starts()[row], slices.ends()[row], keys.size());
    if (ordinal == keys.size()) {
      add(new Value.Bytes(strings.newest()));
    }
    return ordinal;
  }

  /** Not for a string or a binary. */
  int ordinalOf(Value value) {
    int ordinal = others.computeIfAbsent(value, any -> keys.size());
    if (ordinal == keys.size()) {
      add(value);
    }
    return ordinal;
  }

  private void add(Value key) {
    keys.add(key);
    heapBytes += key.heapBytes() + ENTRY_BYTES;
  }

  long heapBytes() {
    return heapBytes;
  }

  /**
   * The values by ordinal. A small dictionary is sorted, NULL first, and the ordinals are
   * renumbered to match. Fragments with the same values then have equal dictionaries.
   */
  List<Value> finish(Ordinals ordinals) {
    if (!CostModel.isNarrow(keys.size())) {
      return keys;
    }
    int[] order =
        IntStream.range(0, keys.size())
            .boxed()
            .sorted(Comparator.comparing(keys::get, Value.nullFirst(Value::compare)))
            .mapToInt(Integer::intValue)
            .toArray();
    int[] renumbered = new int[order.length];
    IntStream.range(0, order.length).forEach(place -> renumbered[order[place]] = place);
    ordinals.renumber(renumbered);
    return Arrays.stream(order).mapToObj(keys::get).toList();
  }
}
