package io.lanceidx.core.aggregate;

import io.lanceidx.core.value.Value;
import io.lanceidx.core.value.ValueIndex;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The state of a distinct count. It is a set, never a number: fragments share values. */
public final class DistinctValues implements PartialState {
  private final ValueIndex values = new ValueIndex();

  /** Without NULL, and with one value for all that Spark holds equal. */
  public Set<Value> values() {
    return IntStream.rangeClosed(1, values.size())
        .mapToObj(values::get)
        .collect(Collectors.toSet());
  }

  @Override
  public void add(Value value, long rows) {
    if (!value.isNull()) {
      values.add(value.normalized());
    }
  }

  @Override
  public Value result() {
    return Value.of(values.size());
  }
}
