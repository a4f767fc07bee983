package io.lanceidx.core.aggregate;

import io.lanceidx.core.value.Value;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** The state of a distinct count. It is a set, never a number: fragments share values. */
public final class DistinctValues implements PartialState {
  private final Set<Value> values = new HashSet<>();

  /** Without NULL, and with one value for all that Spark holds equal. */
  public Set<Value> values() {
    return Collections.unmodifiableSet(values);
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
