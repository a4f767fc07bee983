package io.lanceidx.core.decoded;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A key's number for each offset of a fragment, in the fewest bytes that hold the greatest. */
public final class Ordinals implements OrdinalReader {
  private static final VarHandle CHARS =
      MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.nativeOrder());
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

  private final int size;
  private int width;

  /** Each ordinal plus one, so that 0 is a row without any. */
  private byte[] data;

  public Ordinals(int size, long expectedKeys) {
    this.size = size;
    this.width = widthFor(expectedKeys);
    this.data = new byte[Math.multiplyExact(size, width)];
  }

  private static int widthFor(long greatest) {
    if (greatest <= 0xff) {
      return 1;
    }
    return greatest <= 0xffff ? 2 : 4;
  }

  public int size() {
    return size;
  }

  public boolean has(int offset) {
    return read(data, width, offset) != 0;
  }

  public int get(int offset) {
    return read(data, width, offset) - 1;
  }

  public void set(int offset, int ordinal) {
    if (widthFor(ordinal + 1L) > width) {
      widen(widthFor(ordinal + 1L));
    }
    write(offset, ordinal + 1);
  }

  /** Sets the first {@code count} offsets to ordinals that are all below {@code keys}. */
  void setAll(int[] offsets, int[] ordinals, int count, int keys) {
    if (widthFor(keys) > width) {
      widen(widthFor(keys));
    }
    for (int i = 0; i < count; i++) {
      write(offsets[i], ordinals[i] + 1);
    }
  }

  @Override
  public void gather(int[] offsets, int count, int[] ordinals) {
    byte[] bytes = data;
    int bytesEach = width;
    for (int i = 0; i < count; i++) {
      ordinals[i] = read(bytes, bytesEach, offsets[i]) - 1;
    }
  }

  /**
   * Counts each row that is set in {@code words ^ flip}, at its ordinal plus one; at 0 if it has
   * none.
   */
  public void count(long[] words, long flip, long[] counts) {
    byte[] bytes = data;
    int bytesEach = width;
    for (int word = 0; word < words.length; word++) {
      int first = word << 6;
      long bits =
          (words[word] ^ flip) & (size - first >= Long.SIZE ? -1L : (1L << (size - first)) - 1);
      for (; bits != 0; bits &= bits - 1) {
        counts[read(bytes, bytesEach, first + Long.numberOfTrailingZeros(bits))]++;
      }
    }
  }

  /** Replaces each ordinal with the entry at it. */
  void renumber(int[] ordinals) {
    for (int offset = 0; offset < size; offset++) {
      int stored = read(data, width, offset);
      if (stored != 0) {
        write(offset, ordinals[stored - 1] + 1);
      }
    }
  }

  public long heapBytes() {
    return data.length + 48L;
  }

  private void widen(int newWidth) {
    byte[] old = data;
    int oldWidth = width;
    width = newWidth;
    data = new byte[Math.multiplyExact(size, width)];
    for (int offset = 0; offset < size; offset++) {
      write(offset, read(old, oldWidth, offset));
    }
  }

  private static int read(byte[] data, int width, int offset) {
    if (width == 1) {
      return data[offset] & 0xff;
    }
    return width == 2 ? (char) CHARS.get(data, 2 * offset) : (int) INTS.get(data, 4 * offset);
  }

  private void write(int offset, int stored) {
    switch (width) {
      case 1 -> data[offset] = (byte) stored;
      case 2 -> CHARS.set(data, 2 * offset, (char) stored);
      default -> INTS.set(data, 4 * offset, stored);
    }
  }
}
