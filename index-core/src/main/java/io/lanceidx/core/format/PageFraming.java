package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;

import java.nio.ByteBuffer;

/**
 * Looks for zeroed stretches in the pages of a Lance file, whose decoder aborts the JVM on them.
 * The format has no checksum, but some of its bytes are never zero: the padding after a buffer, the
 * header of each chunk of small values, and the length of each large value. A stretch that covers
 * none of those goes unseen.
 */
record PageFraming(FileWindow file) {
  static final int BUFFER_ALIGNMENT = 64;

  private static final String DAMAGED = "a page in it is damaged";
  private static final int CHUNK_ALIGNMENT = 8;
  private static final byte PADDING = 'H';
  private static final int PACKED_VALUES = 1024;

  /** The pages of larger files are not walked: that would touch all of the file for a lookup. */
  private static final long MOST_WALKED_BYTES = 128 << 20;

  /**
   * This also shows a buffer whose recorded size is too small. It stops once its single reads have
   * taken as long as the longest walk.
   */
  void verifyPadding(Proto.ColumnOutline.Page page) {
    for (int buffer = 0;
        buffer < page.getBufferSizesCount() && file.loneReadCost() < MOST_WALKED_BYTES;
        buffer++) {
      long end = endOf(page, buffer);
      check(end % BUFFER_ALIGNMENT == 0 || file.lone(end) == PADDING, DAMAGED);
    }
  }

  /** Each value, such as a posting, follows its length. A page with NULLs is not walked. */
  void verifyValues(Proto.PageLayout.Zipped layout, Proto.ColumnOutline.Page page) {
    if (file.size() > MOST_WALKED_BYTES || layout.getDefinitionBits() > 0) {
      return;
    }
    long at = page.getBufferPositions(0);
    for (long left = layout.getValueCount(); left > 0; left--) {
      at +=
          layout.getLengthBits() / Byte.SIZE
              + unsigned(file.read(at, Integer.BYTES), Integer.BYTES);
    }
    check(at == endOf(page, 0), DAMAGED);
  }

  /**
   * The page's first buffer has a word for each chunk: its size, and in the low four bits the
   * logarithm of its number of values. A chunk starts with a u16 count, a u16 size of its NULL
   * flags if it has any, and the size of each value buffer. Those last sizes and the words are u16,
   * or u32 for large chunks.
   */
  void verifyChunks(Proto.PageLayout.Chunked layout, Proto.ColumnOutline.Page page) {
    int width = layout.getLargeChunks() ? Integer.BYTES : Short.BYTES;
    check(
        page.getBufferSizes(0) % width == 0 && page.getBufferSizes(0) <= MOST_WALKED_BYTES,
        DAMAGED);
    if (file.size() > MOST_WALKED_BYTES) {
      return;
    }
    ByteBuffer words = file.read(page.getBufferPositions(0), (int) page.getBufferSizes(0));
    int levelBuffers = layout.hasDefinition() ? 1 : 0;
    int headerBytes = Short.BYTES * (1 + levelBuffers) + width * (int) layout.getValueBuffers();
    long at = page.getBufferPositions(1);
    long values = 0;
    while (words.hasRemaining()) {
      long word = unsigned(words, width);
      // The last chunk has the rest of the values.
      long count = words.hasRemaining() ? 1L << (word & 0xf) : layout.getValueCount() - values;
      check(count > 0, DAMAGED);
      ByteBuffer header = file.read(at, headerBytes).position(Short.BYTES);
      long size = aligned(headerBytes);
      for (int buffer = 0; header.hasRemaining(); buffer++) {
        boolean levels = buffer < levelBuffers;
        long bytes = unsigned(header, levels ? Short.BYTES : width);
        check(
            fits(levels ? layout.getDefinition() : layout.getValues(), count, at + size, bytes),
            DAMAGED);
        size += aligned(bytes);
      }
      check(size == ((word >>> 4) + 1) * CHUNK_ALIGNMENT, DAMAGED);
      at += size;
      values += count;
    }
    check(at == endOf(page, 1) && values == layout.getValueCount(), DAMAGED);
  }

  /** Whether a buffer of a chunk has a size that the compression can give for that many values. */
  private boolean fits(Proto.Compression compression, long count, long position, long bytes) {
    if (compression.hasPackedInline()) {
      // One value that gives the packed width, and then 1,024 values of that width.
      long bits = compression.getPackedInline().getBits();
      ByteBuffer first = file.read(position, (int) bits / Byte.SIZE);
      long width = ByteBuffer.allocate(Long.BYTES).order(first.order()).put(first).getLong(0);
      return count <= PACKED_VALUES
          && Long.compareUnsigned(width, bits) <= 0
          && Byte.SIZE * bytes == bits + PACKED_VALUES * width;
    }
    if (compression.hasPacked()) {
      // Blocks of 1,024 values. Those that are left over fill one more, or are not packed.
      long block = PACKED_VALUES * compression.getPacked().getInner().getFlat().getBits();
      long rest = Byte.SIZE * bytes - count / PACKED_VALUES * block;
      return rest == block || rest == count % PACKED_VALUES * compression.getPacked().getBits();
    }
    return !compression.hasFlat() || count * compression.getFlat().getBits() <= Byte.SIZE * bytes;
  }

  private static long endOf(Proto.ColumnOutline.Page page, int buffer) {
    return page.getBufferPositions(buffer) + page.getBufferSizes(buffer);
  }

  private static long unsigned(ByteBuffer bytes, int width) {
    return width == Short.BYTES ? bytes.getChar() : Integer.toUnsignedLong(bytes.getInt());
  }

  private static long aligned(long size) {
    return (size + CHUNK_ALIGNMENT - 1) & -CHUNK_ALIGNMENT;
  }
}
