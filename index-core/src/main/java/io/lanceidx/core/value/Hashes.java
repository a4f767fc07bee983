package io.lanceidx.core.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A hash of a slice of an array that takes eight bytes at a time. The JDK's takes one, and only
 * whole arrays.
 */
public final class Hashes {
  /** An odd multiplier that spreads a number's low bits over its high ones. */
  public static final long MIX = 0x9e3779b97f4a7c15L;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Hashes() {}

  /** Two slices of one length under eight bytes have the same hash only if they are equal. */
  public static long of(byte[] data, int start, int end) {
    long hash = 0;
    int at = start;
    for (; end - at >= Long.BYTES; at += Long.BYTES) {
      hash = Long.rotateLeft((hash ^ (long) LONGS.get(data, at)) * MIX, 29);
    }
    long tail = 0;
    if (data.length - at >= Long.BYTES) {
      tail = (long) LONGS.get(data, at) & ((1L << (Byte.SIZE * (end - at))) - 1);
    } else {
      for (int last = end - 1; last >= at; last--) {
        tail = tail << Byte.SIZE | (data[last] & 0xff);
      }
    }
    return (hash ^ tail) * MIX;
  }
}
