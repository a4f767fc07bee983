package io.lanceidx.core.decoded;

import io.lanceidx.core.table.Fragment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.value.Value;

/** Turns the stored values of one fragment into ordinals, for as long as their dictionary fits. */
public final class DictionaryBuilder {
  private static final int MAP_ENTRY_BYTES = 64;

  private final Map<Value, Integer> numbers = new LinkedHashMap<>();
  private final Ordinals ordinals;
  private long freeBytes;
  private int end = Integer.MAX_VALUE;

  public DictionaryBuilder(Fragment fragment, MemoryBudget memory) {
    this.ordinals = new Ordinals(fragment.physicalRows(), 0);
    this.freeBytes = memory.mostScratchBytes();
  }

  /** Takes a row, and tells whether there is room for another. Offsets must ascend. */
  public boolean add(Value value, int offset) {
    int keys = numbers.size();
    int ordinal = numbers.computeIfAbsent(value, first -> numbers.size());
    ordinals.set(offset, ordinal);
    if (ordinal == keys) {
      freeBytes -= value.heapBytes() + MAP_ENTRY_BYTES;
      end = freeBytes < 0 ? offset + 1 : end;
    }
    return freeBytes >= 0;
  }

  public FragmentOrdinals build() {
    return new FragmentOrdinals(List.copyOf(numbers.keySet()), ordinals, FragmentOrdinals.Scope.ONE_FRAGMENT, end);
  }
}
