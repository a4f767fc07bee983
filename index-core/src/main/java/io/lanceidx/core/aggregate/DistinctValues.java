package io.lanceidx.core.aggregate;

import io.lanceidx.core.value.Value;
import io.lanceidx.core.value.ValueIndex;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The state of a distinct count. It is a set, never a number: fragments share values. Where the set
 * would outgrow the heap, the values are counted one share after the other.
 */
public final class DistinctValues implements PartialState {
  /** A value's code and its places in the hash table, which is up to three quarters empty. */
  private static final int ENTRY_BYTES = 32;

  private ValueIndex values = new ValueIndex();
  private long heapBytes;
  private long inEarlierShares;

  /** Without NULL, and with one value for all that Spark holds equal. */
  public Set<Value> values() {
    return IntStream.rangeClosed(1, values.size())
        .mapToObj(values::get)
        .collect(Collectors.toSet());
  }

  @Override
  public void add(Value value, long rows) {
    int size = values.size();
    if (!value.isNull() && values.add(value.normalized()) > size) {
      heapBytes += ENTRY_BYTES + (value instanceof Value.Int64 ? 0 : value.heapBytes());
    }
  }

  /** Forgets the values that a later share will bring again. */
  public void keepOnly(Predicate<Value> share) {
    ValueIndex all = values;
    clear();
    IntStream.rangeClosed(1, all.size())
        .mapToObj(all::get)
        .filter(share)
        .forEach(value -> add(value, 1));
  }

  /** Counts the values that it holds, and forgets them. None of them may come again. */
  public void endShare() {
    inEarlierShares += values.size();
    clear();
  }

  private void clear() {
    values = new ValueIndex();
    heapBytes = 0;
  }

  @Override
  public long heapBytes() {
    return heapBytes;
  }

  @Override
  public Value result() {
    return Value.of(inEarlierShares + values.size());
  }
}
