package io.lanceidx.core.decoded;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The numbers of up to 65,536 neighbouring rows, each as its distance from the least, in as few
 * bits as hold them.
 */
final class PackedBlock {
  static final int ROW_BITS = 16;
  static final int ROWS = 1 << ROW_BITS;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A number of more bits than this could straddle nine bytes, so it takes all 64. */
  private static final int MOST_PACKED_BITS = 56;

  private final long least;
  private final int width;
  private final byte[] bytes;

  /**
   * A number outside the bounds, such as that of a deleted or a NULL row, is read back as any
   * number.
   */
  PackedBlock(long[] numbers, int count, long least, long greatest) {
    int needed = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
    this.least = least;
    this.width = needed > MOST_PACKED_BITS ? Long.SIZE : needed;
    this.bytes = new byte[count * width / Byte.SIZE + 2 * Long.BYTES];
    long mask = mask();
    long word = 0;
    int filled = 0;
    int at = 0;
    for (int row = 0; row < count; row++) {
      long distance = (numbers[row] - least) & mask;
      word |= distance << filled;
      filled += width;
      if (filled >= Long.SIZE) {
        LONGS.set(bytes, at, word);
        at += Long.BYTES;
        filled -= Long.SIZE;
        word = filled == 0 ? 0 : distance >>> (width - filled);
      }
    }
    LONGS.set(bytes, at, word);
  }

  /** Fills {@code numbers} from {@code from} to {@code to}, for offsets that lie in this block. */
  void gather(int[] offsets, int from, int to, long[] numbers) {
    long mask = mask();
    for (int i = from; i < to; i++) {
      int bit = (offsets[i] & (ROWS - 1)) * width;
      numbers[i] = least + (((long) LONGS.get(bytes, bit >>> 3) >>> (bit & 7)) & mask);
    }
  }

  long heapBytes() {
    return bytes.length + 56L;
  }

  private long mask() {
    return width == Long.SIZE ? -1 : (1L << width) - 1;
  }
}
