package io.lanceidx.core.aggregate;

import io.lanceidx.core.query.Sketch;
import io.lanceidx.core.value.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/** Feeds a {@link Sketch}. */
record SketchState(Sketch.State state) implements PartialState {
  @Override
  public void add(Value value, long rows) {
    if (!value.isNull()) {
      state.add(value, rows);
    }
  }

  @Override
  public void addFolded(Value values, long times) {
    LongBuffer folded =
        ByteBuffer.wrap(((Value.Bytes) values).value())
            .order(ByteOrder.nativeOrder())
            .asLongBuffer();
    if (folded.hasRemaining()) {
      long[] bits = new long[folded.remaining()];
      folded.get(bits);
      state.addAll(bits, times);
    }
  }

  @Override
  public long heapBytes() {
    return state.heapBytes();
  }

  @Override
  public Value result() {
    return new Value.Bytes(state.toBytes());
  }
}
