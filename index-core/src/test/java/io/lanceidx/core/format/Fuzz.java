package io.lanceidx.core.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.io.DamagedFileException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/** Makes bitmaps of every shape, and damages bytes. */
final class Fuzz {
  private static final long MOST_ALLOCATED_BYTES = 16 << 20;
  private static final int[] EXTREMES = {0, -1, 1, Integer.MAX_VALUE, Integer.MIN_VALUE, 1 << 27};

  private Fuzz() {}

  /** Below {@code rows}, with sparse, dense and run containers. */
  static RoaringBitmap bitmap(Random random, int rows) {
    RoaringBitmap bitmap = new RoaringBitmap();
    for (int base = 0; base < rows; base += 1 << 16) {
      int end = Math.min(rows, base + (1 << 16));
      switch (random.nextInt(5)) {
        case 0 -> random.ints(random.nextInt(20), base, end).forEach(bitmap::add);
        case 1 -> random.ints(4000 + random.nextInt(500), base, end).forEach(bitmap::add);
        case 2 -> bitmap.add((long) base, end);
        case 3 ->
            random
                .longs(5, base, end)
                .forEach(from -> bitmap.add(from, Math.min(end, from + random.nextInt(9000))));
        default -> {}
      }
    }
    if (random.nextBoolean()) {
      bitmap.runOptimize();
    } else {
      bitmap.removeRunCompression();
    }
    return bitmap;
  }

  static byte[] bytesOf(RoaringBitmap bitmap) {
    ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
    bitmap.serialize(bytes);
    return bytes.array();
  }

  /** Damages the bytes in many ways. Each must be read in little memory, or be refused. */
  static void survivesDamage(Random random, byte[] sound, Consumer<byte[]> read) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    read.accept(sound);
    int refused = 0;
    for (int round = 0; round < 100; round++) {
      byte[] bytes = damage(random, sound);
      long before = threads.getCurrentThreadAllocatedBytes();
      try {
        read.accept(bytes);
      } catch (DamagedFileException expected) {
        refused++;
      }
      assertThat(threads.getCurrentThreadAllocatedBytes() - before)
          .isLessThan(MOST_ALLOCATED_BYTES);
    }
    assertThat(refused).isPositive();
  }

  private static byte[] damage(Random random, byte[] sound) {
    byte[] bytes = sound.clone();
    // Lengths and counts are mostly near the ends.
    int near = random.nextInt(Math.min(bytes.length, random.nextBoolean() ? 64 : bytes.length));
    int at = random.nextInt(4) == 0 ? bytes.length - 1 - near : near;
    switch (random.nextInt(7)) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 -> bytes = Arrays.copyOfRange(bytes, at, bytes.length);
      case 2 -> Arrays.fill(bytes, at, Math.min(bytes.length, at + random.nextInt(64)), (byte) 0);
      case 3 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(8)));
      case 4 -> bytes[at] = (byte) random.nextInt();
      default -> {
        int extreme = EXTREMES[random.nextInt(EXTREMES.length)];
        for (int i = 0; i < Integer.BYTES && at + i < bytes.length; i++) {
          bytes[at + i] = (byte) (extreme >> (8 * i));
        }
      }
    }
    return bytes;
  }
}
