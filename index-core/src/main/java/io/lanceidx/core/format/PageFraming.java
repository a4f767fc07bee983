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

  /** The pages of larger files are not walked: that would touch all of the file for a lookup. */
  private static final long MOST_WALKED_BYTES = 128 << 20;

  void verifyPadding(Proto.ColumnOutline.Page page) {
    for (int buffer = 0; buffer < page.getBufferSizesCount(); buffer++) {
      long end = endOf(page, buffer);
      check(end % BUFFER_ALIGNMENT == 0 || file.lone(end) != 0, DAMAGED);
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
      ByteBuffer header = file.read(at, headerBytes).position(Short.BYTES);
      long size = aligned(headerBytes);
      for (int buffer = 0; header.hasRemaining(); buffer++) {
        size += aligned(unsigned(header, buffer < levelBuffers ? Short.BYTES : width));
      }
      check(size == ((word >>> 4) + 1) * CHUNK_ALIGNMENT, DAMAGED);
      at += size;
      values += words.hasRemaining() ? 1L << (word & 0xf) : 1; // The last chunk has the rest.
    }
    check(at == endOf(page, 1) && values <= layout.getValueCount(), DAMAGED);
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
